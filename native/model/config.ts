import { z } from 'zod';
import type { Weights } from '../ggml/gguf-reader.ts';
import type { GgufMetadata } from '../ggml/gguf-writer.ts';

export const ARCHITECTURES = ['qwen2', 'qwen3', 'llama'] as const;
export type Architecture = (typeof ARCHITECTURES)[number];

export const LINEAR_NAMES = ['attn_q', 'attn_k', 'attn_v', 'attn_output', 'ffn_gate', 'ffn_up', 'ffn_down'] as const;
export type LinearName = (typeof LINEAR_NAMES)[number];

export interface ModelConfig {
  readonly architecture: Architecture;
  readonly layers: number;
  readonly width: number;
  readonly mlpWidth: number;
  readonly heads: number;
  readonly keyHeads: number;
  readonly headSize: number;
  readonly vocabulary: number;
  readonly contextLength: number;
  readonly normEpsilon: number;
  readonly ropeBase: number;
  readonly ropeStretch: number;
  readonly yarnFrom?: number;
}

const count = z.coerce.number().int().positive();

const Settings = z.object({
  block_count: count.max(1024),
  context_length: count,
  embedding_length: count,
  feed_forward_length: count,
  'attention.head_count': count,
  'attention.head_count_kv': count.optional(),
  'attention.key_length': count.optional(),
  'attention.layer_norm_rms_epsilon': z.number().positive(),
  'rope.dimension_count': count.optional(),
  'rope.freq_base': z.number().positive().default(10_000),
  'rope.scaling.type': z.enum(['none', 'linear', 'yarn']).default('linear'),
  'rope.scaling.factor': z.number().nonnegative().optional(),
  'rope.scaling.original_context_length': count.optional(),
  expert_count: z.literal(0).optional(),
});

export const architectureOf = ({ metadata }: Weights): string =>
  z.string().catch('unknown').parse(metadata['general.architecture']);

export const isTrainable = (architecture: string): architecture is Architecture =>
  ARCHITECTURES.some((known) => known === architecture);

export const linearName = (layer: number, name: LinearName): string => `blk.${layer}.${name}.weight`;

/** Inputs and outputs of each linear layer. */
export function linearShapes(config: ModelConfig): Record<LinearName, readonly [number, number]> {
  const { width, mlpWidth, heads, keyHeads, headSize } = config;
  return {
    attn_q: [width, heads * headSize],
    attn_k: [width, keyHeads * headSize],
    attn_v: [width, keyHeads * headSize],
    attn_output: [heads * headSize, width],
    ffn_gate: [width, mlpWidth],
    ffn_up: [width, mlpWidth],
    ffn_down: [mlpWidth, width],
  };
}

export interface ExpectedTensor {
  readonly name: string;
  readonly shape: readonly number[];
  readonly required: boolean;
}

/** Every tensor that a model of this configuration must or may have. */
export function expectedTensors(config: ModelConfig): ExpectedTensor[] {
  const { architecture, width, vocabulary, headSize } = config;
  const shapes = linearShapes(config);
  const tensor = (name: string, shape: readonly number[], required = true) => ({ name, shape, required });
  const layer = (index: number): ExpectedTensor[] => [
    ...['attn_norm', 'ffn_norm'].map((name) => tensor(`blk.${index}.${name}.weight`, [width])),
    ...(architecture === 'qwen3' ? ['q', 'k'] : []).map((name) =>
      tensor(`blk.${index}.attn_${name}_norm.weight`, [headSize]),
    ),
    ...LINEAR_NAMES.flatMap((name) => [
      tensor(linearName(index, name), shapes[name]),
      tensor(`blk.${index}.${name}.bias`, [shapes[name][1]], false),
    ]),
  ];
  return [
    tensor('token_embd.weight', [width, vocabulary]),
    tensor('rope_freqs.weight', [headSize / 2], false),
    ...Array.from({ length: config.layers }, (_, index) => layer(index)).flat(),
    tensor('output_norm.weight', [width]),
    tensor('output.weight', [width, vocabulary], false),
  ];
}

function checkTensors({ label, tensors }: Weights, config: ModelConfig): void {
  const expected = new Map(expectedTensors(config).map((tensor) => [tensor.name, tensor]));
  for (const { name, shape, required } of expected.values()) {
    const found = tensors.get(name)?.shape;
    if (!found && required) throw new Error(`${label} lacks the tensor ${name}; download or convert it again.`);
    if (found && found.join() !== shape.join()) {
      throw new Error(
        `${label} has ${name} as ${found.join(' x ')} where its settings say ${shape.join(' x ')}; download or convert it again.`,
      );
    }
  }
  const unknown = [...tensors.keys()].find((name) => !expected.has(name));
  if (unknown)
    throw new Error(`${label} has a tensor, ${unknown}, that cannot be trained; choose a plain Qwen or Llama.`);
}

/** The model's dimensions, checked against its tensors. */
export function readConfig(weights: Weights): ModelConfig {
  const { label, metadata } = weights;
  const architecture = architectureOf(weights);
  if (!isTrainable(architecture)) {
    throw new Error(
      `${label} has the architecture "${architecture}", which cannot be trained; choose a ${ARCHITECTURES.join(', ')} model.`,
    );
  }
  const parsed = Settings.safeParse(
    Object.fromEntries(Object.keys(Settings.shape).map((key) => [key, metadata[`${architecture}.${key}`]])),
  );
  const unusable = (key: string): Error =>
    new Error(`${label} has a missing or unsupported ${architecture}.${key}; choose a plain, dense model.`);
  if (!parsed.success) throw unusable(String(parsed.error.issues[0]?.path[0]));
  const settings = parsed.data;
  const heads = settings['attention.head_count'];
  const keyHeads = settings['attention.head_count_kv'] ?? heads;
  const headSize = settings['attention.key_length'] ?? settings.embedding_length / heads;
  if (heads % keyHeads !== 0) throw unusable('attention.head_count_kv');
  if ((settings['rope.dimension_count'] ?? headSize) !== headSize) throw unusable('rope.dimension_count');
  const scaling = settings['rope.scaling.type'];
  const config: ModelConfig = {
    architecture,
    layers: settings.block_count,
    width: settings.embedding_length,
    mlpWidth: settings.feed_forward_length,
    heads,
    keyHeads,
    headSize,
    vocabulary: weights.tensors.get('token_embd.weight')?.shape[1] ?? 0,
    contextLength: settings.context_length,
    normEpsilon: settings['attention.layer_norm_rms_epsilon'],
    ropeBase: settings['rope.freq_base'],
    ropeStretch: scaling === 'none' ? 1 : settings['rope.scaling.factor'] || 1,
    yarnFrom:
      scaling === 'yarn' ? (settings['rope.scaling.original_context_length'] ?? settings.context_length) : undefined,
  };
  checkTensors(weights, config);
  return config;
}

/** The keys from which `readConfig`, and llama.cpp, get this configuration back. */
export function configMetadata(config: ModelConfig): GgufMetadata {
  const { architecture, ropeStretch, yarnFrom } = config;
  const scaled = ropeStretch !== 1;
  const settings: GgufMetadata = {
    block_count: config.layers,
    context_length: config.contextLength,
    embedding_length: config.width,
    feed_forward_length: config.mlpWidth,
    'attention.head_count': config.heads,
    'attention.head_count_kv': config.keyHeads,
    'attention.key_length': config.headSize,
    'attention.value_length': config.headSize,
    'attention.layer_norm_rms_epsilon': { float: config.normEpsilon },
    'rope.freq_base': { float: config.ropeBase },
    'rope.scaling.type': scaled ? (yarnFrom ? 'yarn' : 'linear') : undefined,
    'rope.scaling.factor': scaled ? { float: ropeStretch } : undefined,
    'rope.scaling.original_context_length': yarnFrom,
    ...(architecture === 'llama' && { vocab_size: config.vocabulary, 'rope.dimension_count': config.headSize }),
  };
  const prefixed = Object.entries(settings).map(([key, value]) => [`${architecture}.${key}`, value] as const);
  return { 'general.architecture': architecture, ...Object.fromEntries(prefixed) };
}
