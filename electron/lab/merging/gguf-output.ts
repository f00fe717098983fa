import { readEncodedMetadata } from '../../../native/ggml/gguf-reader.ts';
import { layOutGguf, type GgufMetadata } from '../../../native/ggml/gguf-writer.ts';
import type { Runtime } from '../../../native/ggml/runtime.ts';
import { readWhole, type TensorSource } from '../../../native/ggml/tensor-source.ts';
import { configMetadata } from '../../../native/model/config.ts';
import { TRAINED_LENGTH_KEY } from '../../../native/model/retuned-rope.ts';
import { at } from '../../../native/numbers.ts';
import { habitsMetadata } from '../chat/habits.ts';
import { TOKEN_TYPES } from '../chat/token-types.ts';
import { withDefaults } from '../export/template-defaults.ts';
import type { JobContext } from '../jobs/events.ts';
import { dualChunkConfigOf, dualChunkMetadata } from '../models/convert/dual-chunk.ts';
import { FREQUENCY_TENSOR, frequencyTensor } from '../models/convert/hf-folder.ts';
import { readFolderConfig } from '../models/convert/hf-config.ts';
import { paddingToken, readTokenizerMetadata } from '../models/convert/hf-tokenizer.ts';
import { fileTypeMetadata, storedType, writeQuantised } from '../models/convert/write-model.ts';
import { configYaml } from './config-file.ts';
import { beginFile, fillFiles } from './fill-files.ts';
import type { MergeOrder } from './order.ts';
import type { MergePlan } from './plan.ts';
import { tokensOf, type OutputTokens } from './tokens.ts';

export const RECIPE_KEY = 'whetstone.merge';

const storedUnder = async (file: string, prefix: string): Promise<GgufMetadata> =>
  Object.fromEntries(Object.entries(await readEncodedMetadata(file)).filter(([key]) => key.startsWith(prefix)));

async function tokenizerMetadata({ donor, rows, added }: OutputTokens): Promise<GgufMetadata> {
  const { source, isFolder, config } = donor;
  const own = await (isFolder ? readTokenizerMetadata(source, config.vocabulary) : storedUnder(source, 'tokenizer.'));
  if (rows === config.vocabulary && added.length === 0) return own;
  if (own['tokenizer.ggml.scores'])
    throw new Error(`${donor.label} has a tokenizer whose size cannot be changed; add "tokenizer_source: base".`);
  const tokens = Array.from({ length: rows }, (_, id) => paddingToken(id));
  const types = new Int32Array(rows).fill(TOKEN_TYPES.unused);
  for (const { id, text, type } of [...(await tokensOf(donor)), ...added]) [tokens[id], types[id]] = [text, type];
  return { ...own, 'tokenizer.ggml.tokens': tokens, 'tokenizer.ggml.token_type': types };
}

/** No weights, so they are copied, not merged. */
async function frequenciesOf({ donor }: MergePlan): Promise<TensorSource | undefined> {
  if (!donor.isFolder) return donor.weights.tensors.get(FREQUENCY_TENSOR);
  const { frequencyFactors } = await readFolderConfig(donor.source);
  return frequencyFactors && frequencyTensor(frequencyFactors);
}

export async function writeGgufOutput(runtime: Runtime, plan: MergePlan, order: MergeOrder, context: JobContext) {
  const { donor, config, tokens } = plan;
  const { habits, config: recipe } = order.merge;
  const metadata = {
    'general.architecture': config.architecture,
    'general.type': 'model',
    'general.name': order.name,
    ...(!donor.isFolder && (await storedUnder(donor.source, `${config.architecture}.`))),
    ...configMetadata(config),
    ...dualChunkMetadata(dualChunkConfigOf(donor.weights)),
    [TRAINED_LENGTH_KEY]: plan.rope?.trainedLength,
    ...(await tokenizerMetadata(tokens)),
    'tokenizer.chat_template': tokens.template && withDefaults(tokens.template, habits),
    ...habitsMetadata(habits),
    [RECIPE_KEY]: configYaml(recipe),
  };
  const frequencies = await frequenciesOf(plan);
  await writeQuantised(
    runtime,
    { to: order.out, quant: order.quant },
    true,
    context,
    async (wanted, { to: file, quant }) => {
      const tensors = plan.tensors.map((tensor) => ({ ...tensor, type: storedType(wanted, tensor) }));
      const layout = layOutGguf({ ...metadata, ...fileTypeMetadata(quant) }, [
        ...(frequencies ? [frequencies] : []),
        ...tensors,
      ]);
      const header = frequencies ? Buffer.concat([layout.header, readWhole(frequencies)]) : layout.header;
      await beginFile(file, { ...layout, header });
      const offsets = layout.offsets.slice(-tensors.length);
      const jobs = tensors.map(({ type, ...tensor }, index) => ({
        ...tensor,
        config,
        to: { file, type, offset: at(offsets, index), inHfOrder: false },
      }));
      await fillFiles(runtime, jobs, context);
    },
  );
}
