import { stat } from 'node:fs/promises';
import { shardNames } from '../../../native/ggml/gguf-reader.ts';
import { sum } from '../../../native/numbers.ts';

/** A first guess at a small context and llama.cpp's buffers. */
export const WORKING_BYTES = 400e6;

/** What a model takes in llama.cpp before its context grows. */
export const engineBytes = async (file: string): Promise<number> =>
  WORKING_BYTES + sum(await Promise.all(shardNames(file).map(async (shard) => (await stat(shard)).size)));
