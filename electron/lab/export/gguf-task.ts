import { mkdir, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { readEncodedMetadata, readGguf, type Weights } from '../../../native/ggml/gguf-reader.ts';
import type { GgufMetadata } from '../../../native/ggml/gguf-writer.ts';
import { openRuntime } from '../../../native/ggml/runtime.ts';
import { architectureOf, isTrainable } from '../../../native/model/config.ts';
import { retunedSettings } from '../../../native/model/retuned-rope.ts';
import { habitsMetadata } from '../chat/habits.ts';
import { Vocabulary } from '../chat/vocabulary.ts';
import { openDevice } from '../devices/device-tasks.ts';
import type { JobContext } from '../jobs/events.ts';
import { plainType } from '../models/convert/sizes.ts';
import { writeGguf, writeModel } from '../models/convert/write-model.ts';
import { QUANTISATIONS } from '../models/quantisations.ts';
import type { ResolvedModel } from '../models/resolve.ts';
import { fusedTensors, ON_CPU, samplingOf, warnOfSpecialTokens, type FusedExport } from './fused-model.ts';
import { modelfile, OLLAMA_WEIGHTS, type OllamaSettings } from './ollama/modelfile.ts';
import { ollamaSettings } from './ollama/settings.ts';
import { withDefaults } from './template-defaults.ts';

/** Keys that describe how the base's files are laid out, which the export does its own way. */
const LAYOUT_KEYS = /^(split\.|general\.alignment$)/;

async function exportedMetadata(base: Weights, model: ResolvedModel, vocabulary: Vocabulary): Promise<GgufMetadata> {
  const carried = Object.entries(await readEncodedMetadata(model.file)).filter(([key]) => !LAYOUT_KEYS.test(key));
  if (!model.adapterFile) return Object.fromEntries(carried);
  const templates = Object.entries(base.metadata).flatMap(([key, value]) =>
    key.startsWith('tokenizer.chat_template') && typeof value === 'string'
      ? [[key, withDefaults(value, model.habits)] as const]
      : [],
  );
  const sampling = samplingOf(vocabulary, model);
  return {
    ...Object.fromEntries(carried),
    ...Object.fromEntries(templates),
    'general.sampling.temp': { float: sampling?.temperature ?? 0 },
    ...(sampling && {
      'general.sampling.top_p': { float: sampling.topP },
      'general.sampling.top_k': sampling.topK,
    }),
    ...retunedSettings(base, model.rope),
    ...habitsMetadata(model.habits),
    'whetstone.checkpoint': model.checkpoint,
  };
}

async function writeFused({ model, quant, out }: FusedExport, vocabulary: Vocabulary, context: JobContext) {
  const base = await readGguf(model.file);
  warnOfSpecialTokens(vocabulary, model, context);
  using device = await openDevice(ON_CPU);
  const content = {
    metadata: await exportedMetadata(base, model, vocabulary),
    tensors: await fusedTensors(device, base, model, plainType(quant)),
    label: model.checkpoint ?? model.name,
    activity: 'Writing the model',
    plainMatrices: isTrainable(architectureOf(base)),
  };
  const unchanged = !model.adapterFile && base.metadata['general.file_type'] === QUANTISATIONS[quant].fileType;
  if (unchanged) await writeGguf(content, { to: out, quant }, context);
  else await writeModel(await openRuntime(ON_CPU), content, { to: out, quant }, context);
}

/** Writes one GGUF file that needs no adapter. */
export async function exportGguf(input: FusedExport, context: JobContext): Promise<void> {
  await using vocabulary = await Vocabulary.open(input.model.file, ON_CPU);
  await writeFused(input, vocabulary, context);
}

/** Writes a folder for `ollama create`. */
export async function exportOllama(input: FusedExport, context: JobContext): Promise<OllamaSettings> {
  await using vocabulary = await Vocabulary.open(input.model.file, ON_CPU);
  // First, since it may refuse the template.
  const settings = ollamaSettings(vocabulary, input.model);
  await mkdir(input.out);
  await writeFused({ ...input, out: path.join(input.out, OLLAMA_WEIGHTS) }, vocabulary, context);
  await writeFile(path.join(input.out, 'Modelfile'), modelfile(settings));
  return settings;
}
