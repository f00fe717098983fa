import { mkdir, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { readGguf, type Weights } from '../../../native/ggml/gguf-reader.ts';
import { readConfig } from '../../../native/model/config.ts';
import { fusedRope, withRope } from '../../../native/model/retuned-rope.ts';
import type { Habits } from '../chat/habits.ts';
import { Vocabulary } from '../chat/vocabulary.ts';
import { openDevice } from '../devices/device-tasks.ts';
import type { JobContext } from '../jobs/events.ts';
import { HABITS_FILE, hfName, inOrderOf } from '../models/convert/hf-names.ts';
import { plainType } from '../models/convert/sizes.ts';
import { byteCounter, storedAs } from '../models/convert/write-model.ts';
import { encodeSafetensors, shardIndex, shardTensors } from '../models/safetensors.ts';
import { writeRecord } from '../workspace/records.ts';
import { fusedTensors, ON_CPU, samplingOf, warnOfSpecialTokens, type FusedExport } from './fused-model.ts';
import { hfConfig, hfTokenizer } from './hf-settings.ts';
import { withDefaults } from './template-defaults.ts';

export async function writeDocuments(folder: string, documents: Readonly<Record<string, object>>): Promise<void> {
  for (const [file, content] of Object.entries(documents)) {
    await writeFile(path.join(folder, file), `${JSON.stringify(content, null, 2)}\n`);
  }
}

/** The files that say how a GGUF's model is spoken to, and the ids of special tokens that config.json repeats. */
export function speechDocuments(base: Weights, vocabulary: Vocabulary, habits: Habits) {
  const template = vocabulary.template && withDefaults(vocabulary.template, habits);
  const { tokenizer, settings, ids, endIds } = hfTokenizer(base, vocabulary);
  const sampling = samplingOf(vocabulary, { habits });
  const documents = {
    'generation_config.json': {
      ...ids,
      eos_token_id: endIds,
      do_sample: sampling !== undefined,
      ...(sampling && { temperature: sampling.temperature, top_p: sampling.topP, top_k: sampling.topK }),
    },
    'tokenizer.json': tokenizer,
    // Older tools read the template here, and newer ones from its own file.
    'tokenizer_config.json': { ...settings, chat_template: template },
  };
  return { ids, template, documents };
}

/** Writes a folder that transformers' `from_pretrained` loads. */
export async function exportSafetensors(
  { model, quant, out, shardBytes }: FusedExport & { readonly shardBytes?: number },
  context: JobContext,
): Promise<void> {
  const base = withRope(await readGguf(model.file), model.rope);
  const config = readConfig(base);
  const type = plainType(quant) ?? 'f16';
  using device = await openDevice(ON_CPU);
  await using vocabulary = await Vocabulary.open(model.file, ON_CPU, model.rope?.trainedLength);
  warnOfSpecialTokens(vocabulary, model, context);
  const { ids, template, documents } = speechDocuments(base, vocabulary, model.habits);
  const tensors = (await fusedTensors(device, base, model)).flatMap((tensor) => {
    const name = hfName(tensor.name);
    const stored = storedAs(device.ggml, model.checkpoint ?? model.name, type, tensor);
    return name ? [{ ...inOrderOf('hf', config, stored), name }] : [];
  });
  const shards = shardTensors(tensors, shardBytes);
  const { counted } = byteCounter(context, 'Writing the model', tensors);
  const settings = { ...hfConfig(device.ggml, base, type), ...ids };

  await mkdir(out);
  for (const { file, tensors: held } of shards) {
    await writeFile(path.join(out, file), counted(encodeSafetensors(held)), { signal: context.signal });
  }
  await writeDocuments(out, { 'config.json': settings, ...documents, ...shardIndex(shards) });
  if (template) await writeFile(path.join(out, 'chat_template.jinja'), template);
  await writeRecord(path.join(out, HABITS_FILE), {
    checkpoint: model.checkpoint,
    rope: fusedRope(base),
    ...model.habits,
  });
}
