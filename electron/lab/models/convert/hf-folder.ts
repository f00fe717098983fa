import { stat } from 'node:fs/promises';
import path from 'node:path';
import { z } from 'zod';
import type { Weights } from '../../../../native/ggml/gguf-reader.ts';
import { asRead } from '../../../../native/ggml/gguf-writer.ts';
import { bytesOf } from '../../../../native/ggml/quantise.ts';
import { tensorInMemory, type FileTensor } from '../../../../native/ggml/tensor-source.ts';
import { configMetadata, expectedTensors } from '../../../../native/model/config.ts';
import { RetunedRope, TRAINED_LENGTH_KEY } from '../../../../native/model/retuned-rope.ts';
import { StoredHabits, type Habits } from '../../chat/habits.ts';
import { unlessMissing } from '../../errors.ts';
import { readRecord } from '../../workspace/records.ts';
import { readFolderTensors } from '../safetensors.ts';
import { readModelFile } from '../store.ts';
import { dualChunkMetadata } from './dual-chunk.ts';
import { readFolderConfig } from './hf-config.ts';
import { HABITS_FILE, hfName } from './hf-names.ts';

export const FREQUENCY_TENSOR = 'rope_freqs.weight';

export const readFolderHabits = (folder: string): Promise<Habits> =>
  unlessMissing(readRecord(path.join(folder, HABITS_FILE), StoredHabits), {});

export const readFolderRope = async (folder: string): Promise<RetunedRope | undefined> =>
  (
    await unlessMissing(
      readRecord(path.join(folder, HABITS_FILE), z.object({ rope: RetunedRope.optional() })),
      undefined,
    )
  )?.rope;

/** The folder's tensors under their GGUF names, checked against its configuration. Their rows keep its own order. */
export async function readFolder(folder: string) {
  const { config, tiedHead, frequencyFactors, dualChunk } = await readFolderConfig(folder);
  const unused = new Map((await readFolderTensors(folder)).map((tensor) => [tensor.name, tensor]));
  if (tiedHead) unused.delete('lm_head.weight');
  const tensors = expectedTensors(config).flatMap(({ name, shape, required }) => {
    const original = hfName(name) ?? name;
    const source = unused.get(original);
    unused.delete(original);
    if (source ? source.shape.join() !== shape.join() : required || (name === 'output.weight' && !tiedHead)) {
      throw new Error(`${folder} lacks ${original} in the shape that config.json implies; download the model again.`);
    }
    return source ? [{ ...source, name }] : [];
  });
  const unknown = [...unused.keys()].find((name) => !name.endsWith('.inv_freq'));
  if (unknown)
    throw new Error(`${folder} has a tensor, ${unknown}, that a plain ${config.architecture} lacks; use a GGUF of it.`);
  const settings = {
    ...configMetadata(config),
    ...dualChunkMetadata(dualChunk),
    [TRAINED_LENGTH_KEY]: (await readFolderRope(folder))?.trainedLength,
  };
  return { config, settings, tensors, frequencyFactors };
}

/** A GGUF file, or a folder as `readFolder` gives it, without its tokenizer. */
export async function readStoredWeights(source: string): Promise<Weights<FileTensor>> {
  if (!(await stat(source)).isDirectory()) return readModelFile(source);
  const { settings, tensors } = await readFolder(source);
  const byName = new Map(tensors.map((tensor) => [tensor.name, tensor]));
  return { label: source, metadata: asRead(settings), tensors: byName };
}

/** Llama 3's scaling of positions, which a GGUF holds as a tensor. */
export const frequencyTensor = (factors: Float32Array) =>
  tensorInMemory({ name: FREQUENCY_TENSOR, type: 'f32', shape: [factors.length] }, bytesOf(factors));
