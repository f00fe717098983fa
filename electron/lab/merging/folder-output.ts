import { mkdir, readFile, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { z } from 'zod';
import type { Runtime } from '../../../native/ggml/runtime.ts';
import type { TensorType } from '../../../native/ggml/tensor-types.ts';
import type { ModelConfig } from '../../../native/model/config.ts';
import { at } from '../../../native/numbers.ts';
import type { Habits } from '../chat/habits.ts';
import { TOKEN_TYPES } from '../chat/token-types.ts';
import { Vocabulary } from '../chat/vocabulary.ts';
import { unlessMissing } from '../errors.ts';
import { ON_CPU } from '../export/fused-model.ts';
import { addedToken, DTYPES, hfConfig } from '../export/hf-settings.ts';
import { speechDocuments, writeDocuments } from '../export/safetensors-task.ts';
import { withDefaults } from '../export/template-defaults.ts';
import type { JobContext } from '../jobs/events.ts';
import { HABITS_FILE, hfName } from '../models/convert/hf-names.ts';
import { plainType } from '../models/convert/sizes.ts';
import { layOutSafetensors, shardIndex, shardTensors } from '../models/safetensors.ts';
import { readJson, writeRecord } from '../workspace/records.ts';
import { configYaml } from './config-file.ts';
import { beginFile, fillFiles } from './fill-files.ts';
import { HEAD, type OpenInput } from './open-inputs.ts';
import type { MergeOrder } from './order.ts';
import type { MergePlan } from './plan.ts';

/** mergekit's name for it, which the Hub's tools know. */
export const RECIPE_FILE = 'mergekit_config.yml';

const SPEECH_FILES = [
  'tokenizer.json',
  'tokenizer_config.json',
  'special_tokens_map.json',
  'added_tokens.json',
  'vocab.json',
  'merges.txt',
  'tokenizer.model',
  'generation_config.json',
];

const Settings = z.record(z.string(), z.unknown());
const readSettings = (folder: string, name: string) =>
  unlessMissing(readJson(path.join(folder, name), Settings, 'download the model again'), Settings.parse({}));

/** Gives the ids of its special tokens, as config.json names them. */
async function copyTokenizer({ source, isFolder, weights }: OpenInput, habits: Habits, out: string) {
  if (!isFolder) {
    await using vocabulary = await Vocabulary.open(source, ON_CPU);
    const { ids, documents } = speechDocuments(weights, vocabulary, habits);
    await writeDocuments(out, documents);
    return ids;
  }
  for (const name of SPEECH_FILES) {
    // Read and written, since a copy of a cache's file would be read-only too.
    const bytes = await unlessMissing(readFile(path.join(source, name)), undefined);
    if (bytes) await writeFile(path.join(out, name), bytes);
  }
  const { bos_token_id, eos_token_id, pad_token_id } = await readSettings(source, 'config.json');
  return { bos_token_id, eos_token_id, pad_token_id };
}

async function amendTokenizer({ tokens, rope, config }: MergePlan, habits: Habits, out: string): Promise<void> {
  const { added, template: plain } = tokens;
  const amend = async (changes: object): Promise<void> =>
    writeDocuments(out, {
      'tokenizer_config.json': { ...(await readSettings(out, 'tokenizer_config.json')), ...changes },
    });
  if (rope) await amend({ model_max_length: config.contextLength });
  if (plain) {
    const template = withDefaults(plain, habits);
    await amend({ chat_template: template });
    await writeFile(path.join(out, 'chat_template.jinja'), template);
  }
  if (added.length === 0) return;
  const tokenizer = await readSettings(out, 'tokenizer.json');
  const more = added.map(({ id, text, type }) => addedToken(id, text, type !== TOKEN_TYPES.userDefined));
  const added_tokens = [...z.array(z.unknown()).catch([]).parse(tokenizer.added_tokens), ...more];
  await writeDocuments(out, { 'tokenizer.json': { ...tokenizer, added_tokens } });
}

/** Newer releases of transformers hold the base among the other settings of RoPE. */
function retunedConfig(own: z.infer<typeof Settings>, { ropeBase, contextLength, yarnFrom }: ModelConfig) {
  const amended = (key: string) => {
    const stored = Settings.safeParse(own[key]).data;
    const base = stored && 'rope_theta' in stored && { rope_theta: ropeBase };
    return stored && { [key]: { ...stored, ...base, ...(yarnFrom && { original_max_position_embeddings: yarnFrom }) } };
  };
  return {
    rope_theta: ropeBase,
    max_position_embeddings: contextLength,
    ...amended('rope_parameters'),
    ...amended('rope_scaling'),
  };
}

async function modelSettings({ ggml }: Runtime, { donor, config, rope, tensors }: MergePlan, type: TensorType) {
  const own = donor.isFolder ? await readSettings(donor.source, 'config.json') : hfConfig(ggml, donor.weights, type);
  return {
    ...own,
    ...(rope && retunedConfig(own, config)),
    num_hidden_layers: config.layers,
    // It lists every layer, and all are of the one kind that can be merged.
    layer_types: undefined,
    vocab_size: config.vocabulary,
    tie_word_embeddings: !tensors.some(({ name }) => name === HEAD),
    torch_dtype: DTYPES[type],
    dtype: DTYPES[type],
  };
}

export async function writeFolderOutput(runtime: Runtime, plan: MergePlan, order: MergeOrder, context: JobContext) {
  const { out, merge } = order;
  const type = plainType(order.quant) ?? 'f16';
  const named = plan.tensors.map((tensor) => ({ name: hfName(tensor.name) ?? '', shape: tensor.shape, type, tensor }));
  const shards = shardTensors(named);
  await mkdir(out);
  const ids = await copyTokenizer(plan.tokens.donor, merge.habits, out);
  await amendTokenizer(plan, merge.habits, out);
  await writeDocuments(out, {
    'config.json': { ...(await modelSettings(runtime, plan, type)), ...ids },
    ...shardIndex(shards),
  });
  await writeFile(path.join(out, RECIPE_FILE), configYaml(merge.config));
  await writeRecord(path.join(out, HABITS_FILE), { ...merge.habits, rope: plan.rope });
  const jobs = shards.map(async (shard) => {
    const [file, layout] = [path.join(out, shard.file), layOutSafetensors(shard.tensors)];
    await beginFile(file, layout);
    return shard.tensors.map(({ tensor }, index) => ({
      ...tensor,
      config: plan.config,
      to: { file, type, offset: at(layout.offsets, index), inHfOrder: true },
    }));
  });
  await fillFiles(runtime, (await Promise.all(jobs)).flat(), context);
}
