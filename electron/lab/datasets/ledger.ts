import { hash, randomUUID } from 'node:crypto';
import { closeSync, openSync, readSync, unlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';

const SHELVES = 256;
const ENTRY_LENGTH = 3;
const BLOCK_LENGTH = 512 * ENTRY_LENGTH;

export const digestOf = (text: string): string => hash('sha256', text, 'hex');

/** 52 bits of a digest. With its shelf, a key has 60: among ten million keys, two agree in one file of 20,000. */
export const numberOf = (digest: string): number => Number.parseInt(digest.slice(2, 15), 16);

export interface Entry {
  readonly key: number;
  readonly line: number;
  readonly value: number;
}

/**
 * Finds entries with equal keys among more than memory holds. They are dealt onto shelves by key, and full blocks go to
 * a temporary file, so that each shelf can be gone through by itself at the end.
 */
export class Ledger implements Disposable {
  readonly #shelves = Array.from({ length: SHELVES }, () => ({ stored: [] as number[], latest: [] as number[] }));
  #file: number | undefined;
  #blocks = 0;

  add(digest: string, line: number, value = 0): void {
    const shelf = this.#shelves[Number.parseInt(digest.slice(0, 2), 16)];
    if (!shelf || shelf.latest.push(numberOf(digest), line, value) < BLOCK_LENGTH) return;
    if (this.#file === undefined) {
      const name = path.join(tmpdir(), `whetstone-${randomUUID()}`);
      this.#file = openSync(name, 'wx+', 0o600);
      // It lasts until it is closed, so not even a crash leaves it behind.
      unlinkSync(name);
    }
    writeFileSync(this.#file, Float64Array.from(shelf.latest));
    shelf.stored.push(this.#blocks++);
    shelf.latest = [];
  }

  /** Each shelf's entries, in the order in which they were added. */
  shelves(): Iterable<Entry>[] {
    return this.#shelves.map(({ stored, latest }) => this.#entries(stored, latest));
  }

  *#entries(stored: readonly number[], latest: readonly number[]): Generator<Entry> {
    for (const index of [...stored, undefined]) {
      const block = index === undefined ? latest : this.#read(index);
      for (let place = 0; place < block.length; place += ENTRY_LENGTH)
        yield { key: block[place] ?? 0, line: block[place + 1] ?? 0, value: block[place + 2] ?? 0 };
    }
  }

  #read(index: number): Float64Array {
    const block = new Float64Array(BLOCK_LENGTH);
    if (this.#file !== undefined) readSync(this.#file, block, { position: index * block.byteLength });
    return block;
  }

  [Symbol.dispose](): void {
    if (this.#file !== undefined) closeSync(this.#file);
  }
}
