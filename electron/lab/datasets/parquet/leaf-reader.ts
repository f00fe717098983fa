// Reads a Parquet column page by page. hyparquet's own entry points decode a whole row group, and one group may be the
// whole file.
import type { FileHandle } from 'node:fs/promises';
import { crc32 } from 'node:zlib';
import type { ColumnMetaData, DecodedArray, SchemaTree } from 'hyparquet';
import { compressors } from 'hyparquet-compressors';
import { parquetHeader, readPage } from 'hyparquet/src/column.js';
import { convert } from 'hyparquet/src/convert.js';
import { getMaxDefinitionLevel, getTreePath } from 'hyparquet/src/schema.js';
import { at } from '../../../../native/numbers.ts';
import { withinTime } from '../../time-limit.ts';
import { exactReading, PARSERS } from './values.ts';

export const MAX_PAGE_BYTES = 256e6;
const MAX_PAGE_VALUES = 20e6;
/** A header may hold a page's least and greatest value. */
const HEADER_BYTES = [16_384, 16e6];

/** Far more than a sound page takes. */
const decodingTime = (bytes: number): number => 5000 + bytes / 1000;

export class PageTooLarge extends Error {}

const joined = (first: Uint32Array, second: ArrayLike<number> = []): Uint32Array => {
  const both = new Uint32Array(first.length + second.length);
  both.set(first);
  both.set(second, first.length);
  return both;
};

/** One leaf of the schema in one row group. A nested one keeps its levels, from which rows are assembled. */
export class LeafReader {
  readonly #decoder: Parameters<typeof readPage>[2];
  readonly #exact: (value: unknown) => unknown;
  readonly #end: number;
  #position: number;
  #dictionary: DecodedArray | undefined;
  #values: unknown[] = [];
  #definitions: Uint32Array = new Uint32Array();
  #repetitions: Uint32Array = new Uint32Array();
  #begunRows = 0;

  constructor(
    private readonly handle: FileHandle,
    schema: SchemaTree,
    readonly chunk: ColumnMetaData,
  ) {
    const { path_in_schema: pathInSchema, type, codec } = chunk;
    const schemaPath = getTreePath(schema, pathInSchema);
    const { element, exact } = exactReading(at(schemaPath, schemaPath.length - 1).element);
    this.#exact = exact;
    this.#decoder = { pathInSchema, type, codec, element, schemaPath, compressors, parsers: PARSERS, utf8: false };
    this.#position = Number(chunk.dictionary_page_offset ?? 0) || Number(chunk.data_page_offset);
    this.#end = this.#position + Number(chunk.total_compressed_size);
  }

  /** Reads until it holds a whole row, and says how many it holds. A list may go on in the next page. */
  async fill(): Promise<number> {
    while (this.#begunRows < 2 && this.#position < this.#end) await this.#readPage();
    return this.#begunRows - Number(this.#position < this.#end);
  }

  take(rows: number) {
    const defined = getMaxDefinitionLevel(this.#decoder.schemaPath);
    let levels = this.#repetitions.length > 0 ? 0 : rows;
    for (let begun = 0; levels < this.#repetitions.length; levels++)
      if (this.#repetitions[levels] === 0 && begun++ === rows) break;
    const definitionLevels = this.#definitions.subarray(0, levels);
    const repetitionLevels = this.#repetitions.subarray(0, levels);
    const absent = definitionLevels.filter((level) => level < defined).length;
    this.#definitions = this.#definitions.subarray(levels);
    this.#repetitions = this.#repetitions.subarray(levels);
    this.#begunRows -= rows;
    return { skipped: 0, data: [this.#values.splice(0, levels - absent)], definitionLevels, repetitionLevels };
  }

  async #read(length: number): Promise<{ view: DataView; offset: number }> {
    const view = new DataView(new ArrayBuffer(Math.min(length, this.#end - this.#position)));
    await this.handle.read(view, 0, view.byteLength, this.#position);
    return { view, offset: 0 };
  }

  async #readHeader(): Promise<ReturnType<typeof parquetHeader>> {
    for (const length of HEADER_BYTES) {
      const reader = await this.#read(length);
      try {
        const header = parquetHeader(reader);
        if (reader.offset >= length) continue;
        this.#position += reader.offset;
        return header;
      } catch (error) {
        if (!(error instanceof RangeError)) throw error;
      }
    }
    throw new RangeError('a page has no readable header');
  }

  async #readPage(): Promise<void> {
    const header = await this.#readHeader();
    const { num_values: count = 0 } =
      header.data_page_header ?? header.data_page_header_v2 ?? header.dictionary_page_header ?? {};
    const bytes = Math.max(header.uncompressed_page_size, header.compressed_page_size);
    if (bytes > MAX_PAGE_BYTES || count > MAX_PAGE_VALUES) throw new PageTooLarge();
    const reader = await this.#read(header.compressed_page_size);
    this.#position += header.compressed_page_size;
    if (header.crc !== undefined && crc32(new Uint8Array(reader.view.buffer)) !== header.crc >>> 0)
      throw new RangeError('a page does not match its checksum');
    const page = withinTime(decodingTime(bytes), () => readPage(reader, header, this.#decoder, this.#dictionary, 0));
    const data = page.data ?? [];
    if (header.type === 'DICTIONARY_PAGE') {
      this.#dictionary = convert(data, this.#decoder);
      return;
    }
    for (const value of data as Iterable<unknown>) this.#values.push(value === null ? null : this.#exact(value));
    this.#definitions = joined(this.#definitions, page.definitionLevels);
    this.#repetitions = joined(this.#repetitions, page.repetitionLevels);
    this.#begunRows += count - (page.repetitionLevels?.filter((level) => level > 0).length ?? 0);
  }
}
