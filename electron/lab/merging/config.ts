// A merge, in the shape of mergekit's YAML.
import { z } from 'zod';
import { METHOD_NAMES, MODEL_PARAMETERS, SHARED_PARAMETERS } from './methods.ts';

export const MOST_MODELS = 64;
export const MOST_LAYERS = 1024;

const numberInQuotes = z.string().trim().min(1).transform(Number).pipe(z.number());
const amount = z.union([z.number(), z.boolean().transform(Number), numberInQuotes]);
const Gradient = z.union([amount, z.array(amount).min(1).max(MOST_LAYERS)]);
const Filtered = z.strictObject({ filter: z.string().optional(), value: Gradient });

const Setting = z.union([Gradient, z.array(Filtered).min(1).max(MOST_LAYERS)], {
  error: 'give a number, a list of numbers, or a list of filters with values',
});
export type Setting = z.infer<typeof Setting>;

const Parameters = z.partialRecord(z.enum([...MODEL_PARAMETERS, ...SHARED_PARAMETERS]), Setting);
export type Parameters = z.infer<typeof Parameters>;

const name = z.string().trim().min(1);
const Path = z.union([name, z.strictObject({ path: name }).transform(({ path }) => path)]);

/** mergekit once recorded its models in the longer form. */
const ModelName = z.union([
  name,
  z
    .strictObject({ model: Path, lora: Path.optional() })
    .transform(({ model, lora }) => (lora ? `${model}+${lora}` : model)),
]);

const layer = z.number().int().min(0).max(MOST_LAYERS);
const Member = z.strictObject({ model: ModelName, parameters: Parameters.optional() });
const Source = Member.extend({ layer_range: z.tuple([layer, layer]) });

const Slice = z.strictObject({
  sources: z.array(Source).min(1).max(MOST_MODELS),
  base_model: ModelName.optional(),
  parameters: Parameters.optional(),
});

export const DTYPES = { float32: 'f32', float16: 'f16', bfloat16: 'bf16' } as const;
const Dtype = z.preprocess(
  (text) => (typeof text === 'string' ? text.replace(/^torch\./, '') : text),
  z.enum(['float32', 'float16', 'bfloat16']),
);

export const MergeConfig = z.strictObject({
  name: z.coerce.string().trim().min(1).max(200).optional(),
  merge_method: z.enum(METHOD_NAMES),
  base_model: ModelName.optional(),
  models: z.array(Member).min(1).max(MOST_MODELS).optional(),
  slices: z.array(Slice).min(1).max(MOST_LAYERS).optional(),
  parameters: Parameters.optional(),
  dtype: Dtype.optional(),
  out_dtype: Dtype.optional(),
  tokenizer_source: ModelName.optional(),
  tokenizer: z.strictObject({ source: ModelName.default('union') }).optional(),
  chat_template: name.optional(),
  random_seed: z
    .number()
    .int()
    .min(0)
    .max(2 ** 32 - 1)
    .optional(),
});
export type MergeConfig = z.infer<typeof MergeConfig>;

export const membersOf = ({ models = [], slices = [] }: MergeConfig): z.infer<typeof Member>[] => [
  ...models,
  ...slices.flatMap(({ sources }) => sources),
];

/** The model whose tokenizer is taken, `base`, `union`, or undefined if they must all be the same. */
export const tokenizerSourceOf = ({ tokenizer, tokenizer_source }: MergeConfig): string | undefined =>
  (tokenizer?.source ?? tokenizer_source)?.replace(/^model:/, '');

/** The same merge with each model's name changed. */
export function withNames(config: MergeConfig, rename: (name: string) => string): MergeConfig {
  const member = <Entry extends { model: string }>(entry: Entry): Entry => ({ ...entry, model: rename(entry.model) });
  const source = tokenizerSourceOf(config);
  const renamed = source === undefined || source === 'base' || source === 'union' ? source : rename(source);
  return {
    ...config,
    base_model: config.base_model && rename(config.base_model),
    models: config.models?.map(member),
    slices: config.slices?.map((slice) => ({
      ...slice,
      sources: slice.sources.map(member),
      base_model: slice.base_model && rename(slice.base_model),
    })),
    ...(renamed && (config.tokenizer ? { tokenizer: { source: renamed } } : { tokenizer_source: renamed })),
  };
}

/** Every model that it names, once. */
export function namesOf(config: MergeConfig): string[] {
  const names = new Set(membersOf(config).map(({ model }) => model));
  withNames(config, (model) => (names.add(model), model));
  return [...names];
}
