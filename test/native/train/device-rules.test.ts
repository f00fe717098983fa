import { expect, test } from 'vitest';
import { ARCHITECTURES } from '../../../native/model/config.ts';
import { randomAdapter, randomWeights } from '../../../native/model/random-model.ts';
import { refusedNodes } from '../../support/device-rules.ts';
import { gradientOf, openCpu, randomBatch, runtime, tinyConfig } from '../../support/engine.ts';

async function refusedIn(architecture, type, changes, portable) {
  const refused = new Set();
  let graphs = 0;
  const onGraph = (nodes) => {
    graphs++;
    for (const node of refusedNodes(nodes)) refused.add(node);
  };
  using device = openCpu({ portable, onGraph });
  const config = tinyConfig(architecture, { layers: 1, width: 256, mlpWidth: 256, headSize: 64, vocabulary: 12_400 });
  const weights = randomWeights(runtime.ggml, config, { typeOf: (name) => (name.includes('embd') ? 'q8_0' : type) });
  await gradientOf(device, weights, randomAdapter(config, 8), randomBatch([20, 23, 1], { shared: 9 }), changes);
  expect(graphs).toBeGreaterThan(3);
  return [...refused];
}

const plans = [{}, { chunkTokens: 16, keepBytes: 0, transposedCopies: false }];
const cases = ARCHITECTURES.flatMap((architecture, index) =>
  plans.map((changes, which) => [
    architecture,
    ['f32', 'f16', 'bf16', 'q8_0', 'q4_k', 'q5_0'][2 * index + which],
    changes,
  ]),
);

test.each([...cases, ['qwen3', 'q4_k', {}], ['llama', 'f16', {}]])(
  'Metal and CUDA accept every graph of a step (%s, %s, %j)',
  async (architecture, type, changes) => expect(await refusedIn(architecture, type, changes, true)).toEqual([]),
);

test("the rules catch the CPU's own shortcuts", async () => {
  expect((await refusedIn('llama', 'f32', {}, false)).join()).toMatch(/RMS_NORM_BACK.*SOFT_MAX_BACK/);
});
