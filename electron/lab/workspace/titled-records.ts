import { rm } from 'node:fs/promises';
import path from 'node:path';
import { z } from 'zod';
import { describeFailure } from '../errors.ts';
import { namesIn, statOf } from './files.ts';
import { readRecord, writeRecord } from './records.ts';

export const RecordId = z.string().regex(/^[\w-]{1,64}$/);

export interface RecordSummary {
  readonly id: string;
  readonly title: string;
  readonly updated?: string;
  /** Why it cannot be opened. */
  readonly error?: string;
}

const Heading = z.object({ title: z.string(), updated: z.string() });

/** A folder of records that a user picks from by title, such as conversations. */
export class TitledRecords<Content extends { title: string }> {
  constructor(
    private readonly folder: string,
    private readonly schema: z.ZodType<Content>,
  ) {}

  async has(id: string): Promise<boolean> {
    return (await statOf(this.#fileOf(id))) !== undefined;
  }

  async open(id: string): Promise<Content & { id: string }> {
    return { id, ...(await readRecord(this.#fileOf(id), this.schema)) };
  }

  save(id: string, content: Content): Promise<void> {
    return writeRecord(this.#fileOf(id), { updated: new Date().toISOString(), ...this.schema.parse(content) });
  }

  remove(id: string): Promise<void> {
    return rm(this.#fileOf(id), { force: true });
  }

  /** The latest first. */
  async list(): Promise<RecordSummary[]> {
    const names = await namesIn(this.folder);
    const ids = names.flatMap((name) => RecordId.safeParse(/^(.*)\.json$/.exec(name)?.[1]).data ?? []);
    const summaries: RecordSummary[] = [];
    for (const id of ids) {
      try {
        const { title, updated } = await readRecord(this.#fileOf(id), Heading.and(this.schema));
        summaries.push({ id, title, updated });
      } catch (error) {
        summaries.push({ id, title: id, error: describeFailure(error) });
      }
    }
    return summaries.sort((a, b) => (b.updated ?? '').localeCompare(a.updated ?? ''));
  }

  #fileOf(id: string): string {
    return path.join(this.folder, `${id}.json`);
  }
}
