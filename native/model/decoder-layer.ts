import { accumulate, add, assign, rope, ropeBack, setRows, store, type Rotation } from '../ggml/ops.ts';
import type { Pool } from '../ggml/pool.ts';
import type { Tensor } from '../ggml/tensor.ts';
import { reshape, rows } from '../ggml/views.ts';
import type { Range } from '../numbers.ts';
import { attend, type AttentionTensors } from './attention.ts';
import type { ChunkInputs } from './batch-inputs.ts';
import { gatedMlp, linear, rmsNorm, type Linear } from './blocks.ts';
import type { LinearName, ModelConfig } from './config.ts';
import type { Layer, LayerBatch, Stage } from './layer.ts';
import { Tape, type Differentiable } from './tape.ts';

export interface DecoderWeights {
  readonly config: ModelConfig;
  readonly rotation: Rotation;
  readonly attentionGain: Tensor;
  readonly mlpGain: Tensor;
  /** Qwen3 normalises each head of the queries and keys. */
  readonly queryGain?: Tensor;
  readonly keyGain?: Tensor;
  linear(name: LinearName, adapter: LayerBatch['adapter']): Linear;
}

function declareAttention(pool: Pool, { heads, keyHeads, headSize }: ModelConfig, tokens: number): AttentionTensors {
  const declare = (count: number): Tensor => pool.declare('f32', [count * headSize, tokens]);
  return { query: declare(heads), key: declare(keyHeads), value: declare(keyHeads), mixed: declare(heads) };
}

const tapeFor = (batch: LayerBatch): Tape => new Tape(batch.storeLasts ? batch.store : undefined);

/** From the layer's input to queries, keys and values. */
function beforeAttention(weights: DecoderWeights, batch: LayerBatch, chunk: ChunkInputs, values: AttentionTensors) {
  const { headSize, normEpsilon } = weights.config;
  const tape = tapeFor(batch);
  const { positions, cacheRows } = chunk;
  const normed = rmsNorm(rows(batch.input, chunk), weights.attentionGain, normEpsilon);
  const project = (name: LinearName) => linear(tape, normed.output, weights.linear(name, batch.adapter));
  const rotate = (projection: Differentiable, gain: Tensor | undefined): Differentiable => {
    const { shape } = projection.output;
    const byHead = (x: Tensor) => reshape(x, headSize, shape[0] / headSize, chunk.length);
    const headNorm = gain && rmsNorm(byHead(tape.keep(projection.output)), gain, normEpsilon);
    return {
      output: rope(headNorm?.output ?? byHead(projection.output), positions, weights.rotation),
      backward(dy) {
        const unrotated = ropeBack(byHead(dy), positions, weights.rotation);
        return projection.backward(reshape(headNorm?.backward(unrotated) ?? unrotated, ...shape));
      },
    };
  };
  const parts = [
    ['query', rotate(project('attn_q'), weights.queryGain)],
    ['key', rotate(project('attn_k'), weights.keyGain)],
    ['value', project('attn_v')],
  ] as const;
  return {
    forward: (): Stage => [
      ...tape.saves,
      ...parts.map(([name, { output }]) =>
        batch.cache && name !== 'query'
          ? setRows(values[name], cacheRows, reshape(output, values[name].shape[0], chunk.length))
          : store(rows(values[name], chunk), output),
      ),
    ],
    backward(gradient: Tensor, gradients: AttentionTensors): Stage {
      const dNormed = parts.map(([name, part]) => part.backward(rows(gradients[name], chunk))).reduce(add);
      return [...tape.updates, accumulate(rows(gradient, chunk), normed.backward(dNormed))];
    },
  };
}

/** From attention's result to the layer's output. */
function afterAttention(weights: DecoderWeights, batch: LayerBatch, chunk: Range, values: AttentionTensors) {
  const tape = tapeFor(batch);
  const named = (name: LinearName) => weights.linear(name, batch.adapter);
  const projected = linear(tape, rows(values.mixed, chunk), named('attn_output'));
  const middle = tape.keep(add(projected.output, rows(batch.input, chunk)));
  const normed = rmsNorm(middle, weights.mlpGain, weights.config.normEpsilon);
  const mlp = gatedMlp(tape, normed.output, { gate: named('ffn_gate'), up: named('ffn_up'), down: named('ffn_down') });
  return {
    forward: (output: Tensor): Stage => [...tape.saves, store(rows(output, chunk), add(mlp.output, middle))],
    backward(gradient: Tensor, gradients: AttentionTensors): Stage {
      const dy = rows(gradient, chunk);
      const dMiddle = add(normed.backward(mlp.backward(dy)), dy);
      const dMixed = projected.backward(dMiddle);
      return [...tape.updates, store(rows(gradients.mixed, chunk), dMixed), assign(dy, dMiddle)];
    },
  };
}

/** The layer of Llama, Qwen2 and Qwen3: attention and a gated MLP, each normalised first and added to its input. */
export function decoderLayer(weights: DecoderWeights): Layer {
  const { config } = weights;
  return (batch) => {
    const [, tokens] = batch.input.shape;
    const values = { ...declareAttention(batch.store, config, tokens), ...batch.cache };
    const before = batch.chunks.map((chunk) => beforeAttention(weights, batch, chunk, values));
    const blocks = batch.blocks.map((block) => attend(config, block, values));
    const after = batch.chunks.map((chunk) => afterAttention(weights, batch, chunk, values));
    const throughAttention = (): Stage[] => [...before, ...blocks].map((part) => part.forward());
    const onwards = (output: Tensor): Stage[] => after.map((part) => part.forward(output));
    return {
      forward: (output) => [...throughAttention(), ...onwards(output)],
      aroundAttention: { values, before: () => before.map((part) => part.forward()), after: onwards },
      backward(gradient, zeroed) {
        const gradients = declareAttention(zeroed, config, tokens);
        return [
          ...(batch.storeLasts ? [] : throughAttention()),
          ...after.map((part) => part.backward(gradient, gradients)),
          ...blocks.map((block) => block.backward(gradients)),
          ...before.map((part) => part.backward(gradient, gradients)),
        ];
      },
    };
  };
}
