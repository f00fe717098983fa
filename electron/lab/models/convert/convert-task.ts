import { stat } from 'node:fs/promises';
import { openRuntime, type Runtime } from '../../../../native/ggml/runtime.ts';
import { readConfig } from '../../../../native/model/config.ts';
import { habitsMetadata } from '../../chat/habits.ts';
import type { JobContext } from '../../jobs/events.ts';
import { createAtomically } from '../../workspace/files.ts';
import type { Quantisation } from '../quantisations.ts';
import { readModelFile } from '../store.ts';
import { isEmbeddingFolder, readBertFolder } from './bert.ts';
import { frequencyTensor, readFolder, readFolderHabits } from './hf-folder.ts';
import { inOrderOf } from './hf-names.ts';
import { readTokenizerMetadata } from './hf-tokenizer.ts';
import { quantiseFile, writeModel } from './write-model.ts';

export interface Conversion {
  /** A Hugging Face folder or a GGUF file. */
  readonly from: string;
  readonly to: string;
  readonly name: string;
  readonly quant: Quantisation;
}

async function readLanguageFolder(folder: string) {
  const { config, settings, tensors: stored, frequencyFactors } = await readFolder(folder);
  const tensors = stored.map((tensor) => inOrderOf('gguf', config, tensor));
  const metadata = {
    ...settings,
    ...(await readTokenizerMetadata(folder, config.vocabulary)),
    ...habitsMetadata(await readFolderHabits(folder)),
  };
  return { metadata, tensors: frequencyFactors ? tensors.toSpliced(1, 0, frequencyTensor(frequencyFactors)) : tensors };
}

async function convertFolder(runtime: Runtime, { from, to, name, quant }: Conversion, context: JobContext) {
  const embeds = await isEmbeddingFolder(from);
  const { metadata: own, tensors } = await (embeds ? readBertFolder : readLanguageFolder)(from);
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
