// The vectors of one document's passages, from the first up to where embedding has got. A number takes one byte.
import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { unlessMissing } from '../../errors.ts';
import { statOf } from '../../workspace/files.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import type { SourceDocument } from '../document.ts';
import { keepBeside, versionFolder } from '../library/text-cache.ts';
import { INDEX_VERSION } from './word-index.ts';

/** Holds the length of a vector. */
const HEADER_BYTES = 4;

export class Vectors {
  #added: Int8Array[] = [];

  private constructor(
    private readonly workspace: Workspace,
    private readonly version: string,
    private readonly name: string,
    private width: number,
    private kept: Buffer,
  ) {}

  /** `model` tells one embedding model from another. */
  static async open(
    workspace: Workspace,
    { version }: SourceDocument,
    model: string,
    passages: number,
  ): Promise<Vectors> {
    const name = `vectors-${INDEX_VERSION}-${model}.bin`;
    const bytes = await unlessMissing(readFile(path.join(versionFolder(workspace, version), name)), Buffer.alloc(0));
    const width = bytes.length > HEADER_BYTES ? bytes.readUInt32LE() : 0;
    const count = (bytes.length - HEADER_BYTES) / width;
    const isWhole = Number.isInteger(count) && count <= passages;
    return new Vectors(workspace, version, name, width, isWhole ? bytes.subarray(HEADER_BYTES) : Buffer.alloc(0));
  }

  get count(): number {
    return this.kept.length / (this.width || 1) + this.#added.length;
  }

  add(vector: Float32Array): void {
    const largest = vector.reduce((most, value) => Math.max(most, Math.abs(value)), Number.MIN_VALUE);
    this.width = vector.length;
    this.#added.push(Int8Array.from(vector, (value) => Math.round((127 * value) / largest)));
  }

  /** Leaves the file alone if another process has got further. */
  async save(): Promise<void> {
    if (this.#added.length === 0) return;
    this.kept = Buffer.concat([this.kept, ...this.#added.map(({ buffer }) => Buffer.from(buffer))]);
    this.#added = [];
    const header = Buffer.alloc(HEADER_BYTES);
    header.writeUInt32LE(this.width);
    const size = (await statOf(path.join(versionFolder(this.workspace, this.version), this.name)))?.size ?? 0;
    const isFurther = size > HEADER_BYTES + this.kept.length && (size - HEADER_BYTES) % this.width === 0;
    if (!isFurther) await keepBeside(this.workspace, this.version, this.name, [header, this.kept]);
  }

  /** Between each saved vector and one of length 1. */
  cosines(query: Float32Array): Float32Array {
    const values = new Int8Array(this.kept.buffer, this.kept.byteOffset, this.kept.length);
    const cosines = new Float32Array(values.length / query.length);
    for (let passage = 0, place = 0; passage < cosines.length; passage++) {
      let product = 0;
      let squares = 0;
      for (let index = 0; index < query.length; index++) {
        const value = values[place++] ?? 0;
        product += value * (query[index] ?? 0);
        squares += value * value;
      }
      cosines[passage] = product / Math.sqrt(squares || 1);
    }
    return cosines;
  }
}
