import { open, type FileHandle } from 'node:fs/promises';
import { asyncBufferFromFile, parquetMetadataAsync, parquetSchema, type RowGroup, type SchemaTree } from 'hyparquet';
import { assembleColumn } from 'hyparquet/src/assemble.js';
import { isFlatColumn } from 'hyparquet/src/schema.js';
import { describeFailure } from '../../errors.ts';
import { formatBytes } from '../../wording.ts';
import type { DataFile, RawRow } from '../raw-rows.ts';
import { LeafReader, MAX_PAGE_BYTES, PageTooLarge } from './leaf-reader.ts';
import { PARSERS, plain } from './values.ts';

/** A small file can state any amount, so these are checked before a page is unpacked. */
const MAX_ROWS = 100e6;
const MAX_UNPACKED_BYTES = 8e9;
const BATCH_ROWS = 2048;

function unreadable(file: string, error: unknown): Error {
  if (error instanceof PageTooLarge)
    return new Error(`${file} has a page of over ${formatBytes(MAX_PAGE_BYTES)}; write it with smaller row groups.`);
  return new Error(`${file} is damaged, cut short or of an unknown kind (${describeFailure(error)}); save it again.`);
}

async function* readGroup(handle: FileHandle, schema: SchemaTree, group: RowGroup): AsyncGenerator<unknown[][]> {
  const leaves = group.columns.flatMap(({ meta_data: chunk }) =>
    chunk ? [new LeafReader(handle, schema, chunk)] : [],
  );
  for (let left = Number(group.num_rows); left > 0;) {
    let count = Math.min(left, BATCH_ROWS);
    for (const leaf of leaves) count = Math.min(count, await leaf.fill());
    if (count <= 0) throw new RangeError('a column ends early');
    const taken = new Map(leaves.map((leaf) => [leaf.chunk.path_in_schema.join('.'), leaf.take(count)]));
    const columns = schema.children.map((column): unknown[] =>
      isFlatColumn([schema, column])
        ? (taken.get(column.element.name)?.data[0] ?? [])
        : assembleColumn(column, taken, PARSERS, 0, count),
    );
    yield Array.from({ length: count }, (_, row) => columns.map((column) => plain(column[row])));
    left -= count;
  }
}

/** A row's line is its number, from 1. */
export async function openParquet(file: string): Promise<DataFile> {
  const { groups, schema } = await parquetMetadataAsync(await asyncBufferFromFile(file))
    .then((metadata) => ({ groups: metadata.row_groups, schema: parquetSchema(metadata) }))
    .catch((error: unknown) => Promise.reject(unreadable(file, error)));
  const total = (key: 'num_rows' | 'total_byte_size') => groups.reduce((sum, group) => sum + Number(group[key]), 0);
  if (total('num_rows') > MAX_ROWS || total('total_byte_size') > MAX_UNPACKED_BYTES) {
    const limits = `${MAX_ROWS.toLocaleString('en')} rows or ${formatBytes(MAX_UNPACKED_BYTES)}`;
    throw new Error(`${file} unpacks to over ${limits}; split it, or use a part of it.`);
  }
  const names = schema.children.map(({ element }) => element.name);
  async function* rows(): AsyncGenerator<RawRow> {
    await using handle = await open(file);
    let line = 1;
    try {
      for (const group of groups)
        for await (const batch of readGroup(handle, schema, group))
          for (const values of batch) yield { line: line++, names, values };
    } catch (error) {
      throw unreadable(file, error);
    }
  }
  return { format: 'parquet', columns: names, rows };
}
