import { describe, expect, test } from 'vitest';
import { readGguf } from '../../native/ggml/gguf-reader.ts';
import { readConfig } from '../../native/model/config.ts';
import { Model } from '../../native/model/model.ts';
import { randomAdapter } from '../../native/model/random-model.ts';
import { buildTree } from '../../native/model/token-tree.ts';
import { sum } from '../../native/numbers.ts';
import { fillUniform, seededRandom } from '../../native/random.ts';
import { BatchRunner } from '../../native/train/batch-runner.ts';
import { afterAdamW, gradientOf, openCpu, plan, randomBatch, relativeError, runtime } from '../support/engine.ts';
import { tinyGguf, writeTinyFolder } from '../support/tiny-models.ts';
import { inPeftLayout, peftGradients, record } from './parity.ts';
import { askPeer } from './peers.js';

const LLAMA3_ROPE = {
  rope_type: 'llama3',
  factor: 8,
  low_freq_factor: 1,
  high_freq_factor: 4,
  original_max_position_embeddings: 64,
};
const YARN = { rope_type: 'yarn', factor: 4, original_max_position_embeddings: 1024 };

/** llama.cpp gives probabilities, which fix the logits up to one constant a position. */
const centred = (row) => row.map((value) => value - sum(row) / row.length);

async function llamaCppLogits(file, tokens, vocabulary) {
  await using model = await runtime.llama.loadModel({ modelPath: file, gpuLayers: 0 });
  const cache = { experimentalKvCacheKeyType: 'F32', experimentalKvCacheValueType: 'F32' };
  await using context = await model.createContext({
    contextSize: 256,
    threads: runtime.threads,
    flashAttention: false,
    ...cache,
  });
  const generateNext = { probabilities: true, options: { temperature: 1, topK: 0, topP: 1, minP: 0 } };
  const outputs = await context.getSequence().controlledEvaluate([...tokens].map((token) => [token, { generateNext }]));
  return Float32Array.from(
    outputs.flatMap(({ next }) =>
      centred(Array.from({ length: vocabulary }, (_, token) => Math.log(next.probabilities.get(token)))),
    ),
  );
}

describe.each([
  ['llama', { architecture: 'llama' }],
  [
    'llama with stretched frequencies and its own head',
    { architecture: 'llama', tiedHead: false, settings: { rope_scaling: LLAMA3_ROPE } },
  ],
  ['qwen2', { architecture: 'qwen2', shards: 2 }],
  ['qwen3', { architecture: 'qwen3', tiedHead: false }],
  ['qwen3 with YaRN', { architecture: 'qwen3', settings: { rope_scaling: YARN } }],
])('%s in F32', async (name, options) => {
  const folder = writeTinyFolder(options);
  const file = await tinyGguf({ folder });
  const weights = await readGguf(file);
  const config = readConfig(weights);
  const [adapter, batch] = [randomAdapter(config, 16), randomBatch([50, 31, 1], { shared: 20 })];
  const peer = await peftGradients(folder, file, adapter, batch);

  describe.each([false, true])('portable: %s', (portable) => {
    test("has transformers' and llama.cpp's logits", async () => {
      using device = openCpu({ portable });
      using model = new Model(device, weights, plan());
      using runner = new BatchRunner(model, plan());
      const { tokens } = batch[0];
      const logits = await runner.logits(
        buildTree([{ tokens: Int32Array.of(...tokens, 0), mask: new Uint8Array(tokens.length + 1).fill(1) }]),
      );
      const ours = [...tokens.keys()].flatMap((at) =>
        centred([...logits.subarray(at * config.vocabulary, (at + 1) * config.vocabulary)]),
      );
      expect(record(`${name}: logits against transformers`, relativeError(logits, peer.logits))).toBeLessThan(1e-3);
      expect(
        record(
          `${name}: logits against llama.cpp`,
          relativeError(ours, await llamaCppLogits(file, tokens, config.vocabulary)),
        ),
      ).toBeLessThan(1e-3);
    });

    test("has PEFT's loss, and its gradient in every tensor", async () => {
      using device = openCpu({ portable });
      const { loss, gradient } = await gradientOf(device, weights, adapter, batch);
      const ours = await inPeftLayout(file, adapter, gradient);
      expect([...ours.keys()].sort()).toEqual([...peer.gradients.keys()].sort());
      expect(loss).toBeCloseTo(peer.loss, 4);
      const errors = [...ours].map(([tensor, values]) => relativeError(values, peer.gradients.get(tensor)));
      expect(record(`${name}: worst gradient tensor against PEFT`, Math.max(...errors))).toBeLessThan(0.002);
    });
  });
});

test("AdamW follows PyTorch's", async () => {
  const random = seededRandom(1);
  const [parameters, ...gradients] = Array.from({ length: 21 }, (_, step) =>
    fillUniform(new Float32Array(50), 10 ** -(step % 9), random),
  );
  const expected = await askPeer('adamw', {
    parameters: [...parameters],
    gradients: gradients.map((row) => [...row]),
    rate: 0.01,
    decay: 0.1,
  });
  const actual = afterAdamW(parameters, gradients, { learningRate: 0.01, weightDecay: 0.1, gradientFactor: 1 });
  expect(relativeError(actual, Float32Array.from(expected))).toBeLessThan(1e-5);
});
