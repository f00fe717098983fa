import { stat } from 'node:fs/promises';
import path from 'node:path';
import { bytesOf } from '../../../../native/ggml/quantise.ts';
import { openRuntime, type Runtime } from '../../../../native/ggml/runtime.ts';
import { tensorInMemory } from '../../../../native/ggml/tensor-source.ts';
import { configMetadata, expectedTensors, readConfig } from '../../../../native/model/config.ts';
import { Habits, habitsMetadata } from '../../chat/habits.ts';
import { unlessMissing } from '../../errors.ts';
import type { JobContext } from '../../jobs/events.ts';
import { createAtomically } from '../../workspace/files.ts';
import { readRecord } from '../../workspace/records.ts';
import type { Quantisation } from '../quantisations.ts';
import { readFolderTensors } from '../safetensors.ts';
import { readModelFile } from '../store.ts';
import { isEmbeddingFolder, readBertFolder } from './bert.ts';
import { readFolderConfig } from './hf-config.ts';
import { HABITS_FILE, hfName, inOrderOf } from './hf-names.ts';
import { readTokenizerMetadata } from './hf-tokenizer.ts';
import { quantiseFile, writeModel } from './write-model.ts';

export interface Conversion {
  /** A Hugging Face folder or a GGUF file. */
  readonly from: string;
  readonly to: string;
  readonly name: string;
  readonly quant: Quantisation;
}

/** The folder's tensors under their GGUF names, checked against its configuration. */
async function readFolder(folder: string) {
  const { config, tiedHead, frequencyFactors } = await readFolderConfig(folder);
  const unused = new Map((await readFolderTensors(folder)).map((tensor) => [tensor.name, tensor]));
  if (tiedHead) unused.delete('lm_head.weight');
  const tensors = expectedTensors(config).flatMap(({ name, shape, required }) => {
    if (name === 'rope_freqs.weight' && frequencyFactors) {
      return [tensorInMemory({ name, type: 'f32', shape }, bytesOf(frequencyFactors))];
    }
    const original = hfName(name) ?? name;
    const source = unused.get(original);
    unused.delete(original);
    if (source ? source.shape.join() !== shape.join() : required || (name === 'output.weight' && !tiedHead)) {
      throw new Error(`${folder} lacks ${original} in the shape that config.json implies; download the model again.`);
    }
    return source ? [inOrderOf('gguf', config, { ...source, name })] : [];
  });
  const unknown = [...unused.keys()].find((name) => !name.endsWith('.inv_freq'));
  if (unknown)
    throw new Error(`${folder} has a tensor, ${unknown}, that a plain ${config.architecture} lacks; use a GGUF of it.`);
  const metadata = {
    ...configMetadata(config),
    ...(await readTokenizerMetadata(folder, config.vocabulary)),
    ...habitsMetadata(await unlessMissing(readRecord(path.join(folder, HABITS_FILE), Habits), {})),
  };
  return { metadata, tensors };
}

async function convertFolder(runtime: Runtime, { from, to, name, quant }: Conversion, context: JobContext) {
  const embeds = await isEmbeddingFolder(from);
  const { metadata: own, tensors } = await (embeds ? readBertFolder : readFolder)(from);
  const metadata = { ...own, 'general.type': 'model', 'general.name': name };
  const content = { metadata, tensors, label: from, activity: 'Converting to GGUF', plainMatrices: true };
  await writeModel(runtime, content, { to, quant }, context);
  if (!embeds) readConfig(await readModelFile(to));
}

export async function convertModel(conversion: Conversion, context: JobContext): Promise<void> {
  const runtime = await openRuntime({ useGpu: false });
  const convert = (await stat(conversion.from)).isDirectory() ? convertFolder : quantiseFile;
  await createAtomically(conversion.to, (to) => convert(runtime, { ...conversion, to }, context));
}
