import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { Decoder, generate, wavesOf } from '../../../native/generate/generate.ts';
import { GrowingTree } from '../../../native/generate/growing-tree.ts';
import { nextTokens } from '../../../native/generate/next-token.ts';
import { Pool } from '../../../native/ggml/pool.ts';
import { floats } from '../../../native/ggml/tensor.ts';
import { ARCHITECTURES } from '../../../native/model/config.ts';
import { Model } from '../../../native/model/model.ts';
import { randomAdapter, randomWeights } from '../../../native/model/random-model.ts';
import { buildTree } from '../../../native/model/token-tree.ts';
import { seededRandom } from '../../../native/random.ts';
import { BatchRunner } from '../../../native/train/batch-runner.ts';
import { likelihood, Trainer } from '../../../native/train/trainer.ts';
import { refusedNodes } from '../../support/device-rules.ts';
import { openCpu, plan, randomBatch, runtime, tinyConfig } from '../../support/engine.ts';

const WARM = { temperature: 0.7, topP: 1 };

async function withPolicy(use, { architecture = 'qwen3', type = 'f32', sizes, ...options } = {}) {
  using device = openCpu(options);
  const config = tinyConfig(architecture, sizes);
  using network = new Model(device, randomWeights(runtime.ggml, config, { typeOf: () => type }), plan());
  using trainer = new Trainer(network, randomAdapter(config, 8), plan());
  const policy = (changes = {}) => ({
    network,
    adapter: trainer.live,
    plan: { chunkTokens: 16, blockTokens: 8, cacheTokens: 4096, ...changes },
  });
  return await use({ policy, trainer, network });
}

/** Four replies to each of three prompts that begin alike. One token in sixteen ends a reply. */
const requests = (changes = {}) =>
  randomBatch([9, 30, 1], { shared: 12 }).flatMap(({ tokens: prompt }, row) =>
    [0, 1, 2, 3].map((reply) => ({
      prompt,
      maxNewTokens: 12,
      random: seededRandom(row, reply),
      steer: (written) => (written.at(-1) % 16 === 0 ? 'end' : []),
      ...changes,
    })),
  );

async function worstGap(trainer, calls, options = WARM) {
  const scored = await trainer.logProbabilities(calls, options);
  expect(scored.map(({ length }) => length)).toEqual(calls.map((call) => call.logProbabilities.length));
  return Math.max(
    ...calls.flatMap((call, index) => call.logProbabilities.map((score, at) => Math.abs(score - scored[index][at]))),
  );
}

test.each(ARCHITECTURES.flatMap((architecture) => [false, true].map((portable) => ({ architecture, portable }))))(
  'sampler and trainer agree on log-probabilities, also after an update (%j)',
  (options) =>
    withPolicy(async ({ policy, trainer }) => {
      const before = await generate(policy(), requests(), WARM);
      expect(new Set(before.map(({ cutOff }) => cutOff))).toEqual(new Set([true, false]));
      expect(await worstGap(trainer, before)).toBeLessThan(1e-4);
      expect(await worstGap(trainer, before, { ...WARM, adapterOff: true })).toBeGreaterThan(0.05);
      await trainer.step(likelihood(before), { learningRate: 0.01, weightDecay: 0, maxGradientNorm: 0 });
      expect(await worstGap(trainer, before)).toBeGreaterThan(0.05);
      expect(await worstGap(trainer, await generate(policy(), requests(), WARM))).toBeLessThan(1e-4);
    }, options),
);

test('a reply depends on its seed, and not on the rest of its batch or on how that is cut up', () =>
  withPolicy(async ({ policy }) => {
    const tokensOf = async (given, changes) =>
      (await generate(policy(changes), given, WARM)).map(({ tokens }) => [...tokens]);
    const together = await tokensOf(requests());
    expect(new Set(together.map(String)).size).toBe(12);
    expect(await tokensOf(requests(), { cacheTokens: 50, chunkTokens: 512, blockTokens: 128 })).toEqual(together);
    expect(await tokensOf(requests().slice(5, 6))).toEqual([together[5]]);
  }));

test('tokens that are put in are read but not trained, and use up the budget', () =>
  withPolicy(async ({ policy, trainer }) => {
    const steer = ({ length }) => (length === 2 || length === 8 ? [7, 8, 9] : []);
    const calls = await generate(policy(), requests({ steer, maxNewTokens: 10 }), WARM);
    for (const { tokens, mask, promptLength, cutOff } of calls) {
      expect([...mask.subarray(promptLength)]).toEqual([1, 1, 0, 0, 0, 1, 1, 1, 0, 0]);
      expect([...tokens.subarray(promptLength + 2, promptLength + 5)]).toEqual([7, 8, 9]);
      expect(cutOff).toBe(true);
    }
    expect(await worstGap(trainer, calls)).toBeLessThan(1e-4);
  }));

test('without temperature each token is the likeliest, and entropy is that of the whole vocabulary', () =>
  withPolicy(async ({ policy, trainer, network }) => {
    const [call] = await generate(policy(), requests({ steer: () => [] }).slice(0, 1), { temperature: 0, topP: 1 });
    using runner = new BatchRunner(network, plan(), trainer.live);
    const logits = await runner.logits(buildTree([call]));
    call.entropies.forEach((entropy, index) => {
      const position = call.promptLength + index;
      const row = [...logits.subarray((position - 1) * 288, position * 288)];
      const total = row.reduce((sum, logit) => sum + Math.exp(logit), 0);
      expect(call.tokens[position]).toBe(row.indexOf(Math.max(...row)));
      expect(entropy).toBeCloseTo(Math.log(total) - row.reduce((sum, z) => sum + (z * Math.exp(z)) / total, 0), 4);
    });
  }));

/** Counts the tokens that go through the layers. */
function countingReads() {
  const counter = { read: 0 };
  const takeUnread = GrowingTree.prototype.takeUnread;
  const spy = vi.spyOn(GrowingTree.prototype, 'takeUnread').mockImplementation(function () {
    const unread = takeUnread.call(this);
    counter.read += unread.length;
    return unread;
  });
  return Object.assign(counter, { [Symbol.dispose]: () => spy.mockRestore() });
}

test('a prompt is read once for its whole group, and so are replies for as long as they are the same', async () => {
  using counter = countingReads();
  const group = requests({ steer: () => [] }).slice(4, 8);
  await withPolicy(({ policy }) => generate(policy(), group, { temperature: 0, topP: 1 }));
  expect(counter.read).toBe(42 + 11);
});

test.each([false, true])(
  'a step is one graph, which is built again only when it is outgrown (portable: %s)',
  (portable) => {
    let built = 0;
    const onGraph = (nodes) => (built += Number(nodes.filter(({ tensor }) => tensor.op === 'GLU').length === 2));
    const long = requests({ steer: () => [], maxNewTokens: 90 }).slice(0, 4);
    return withPolicy(
      async ({ policy, trainer }) => {
        expect(await worstGap(trainer, await generate(policy(), long, WARM))).toBeLessThan(1e-4);
        expect([built > 1, built < 8]).toEqual([true, true]);
      },
      { portable, onGraph, sizes: { headSize: 64 } },
    );
  },
);

test('Metal and CUDA accept every graph of decoding, with flash attention on a cache in half precision', async () => {
  const [refused, flashed] = [[], new Set()];
  const onGraph = (nodes) => {
    refused.push(...refusedNodes(nodes));
    for (const { tensor, sources } of nodes) if (tensor.op === 'FLASH_ATTN_EXT') flashed.add(sources[1].type);
  };
  const gap = await withPolicy(
    async ({ policy, trainer }) => worstGap(trainer, await generate(policy(), requests(), WARM)),
    { type: 'q8_0', portable: true, onGraph, sizes: { headSize: 64 } },
  );
  expect(refused).toEqual([]);
  expect(flashed).toContain('f16');
  expect(gap).toBeLessThan(0.2);
});

function distributionOf(logits, use) {
  using device = openCpu();
  using pool = new Pool(device);
  const next = nextTokens(floats(Float32Array.from(logits), [logits.length, 1]), pool);
  device.run(next.statements);
  return use(next.read()[0]);
}

test('the entropy of logits 2, 1, 0 is 0.832396, however far they are shifted, and that of a certain token is 0', () => {
  const entropyOf = (logits) => distributionOf(logits, ({ entropy }) => entropy);
  expect(entropyOf([2, 1, 0])).toBeCloseTo(0.832396, 5);
  expect(entropyOf([1002, 1001, 1000, -1e4])).toBeCloseTo(0.832396, 5);
  expect(entropyOf([500, 0, 0])).toBe(0);
});

test.each([
  [1, [0.05, 0.4, 0, 0.1, 0.3, 0.15]],
  [0.8, [0, 0.4 / 0.85, 0, 0, 0.3 / 0.85, 0.15 / 0.85]],
])('draws follow the probabilities within a nucleus of %d', (topP, expected) => {
  const probabilities = [0.05, 0.4, 1e-40, 0.1, 0.3, 0.15];
  const [counts, random] = [expected.map(() => 0), seededRandom(1)];
  distributionOf(probabilities.map(Math.log), (distribution) => {
    for (let draw = 0; draw < 8000; draw++) {
      const { token, logProbability } = distribution.draw(random, topP);
      counts[token] += 1 / 8000;
      if (draw < 50) expect(Math.exp(logProbability)).toBeCloseTo(probabilities[token], 5);
    }
  });
  counts.forEach((share, token) =>
    expect(Math.abs(share - expected[token])).toBeLessThan(expected[token] ? 0.02 : 1e-9),
  );
});

test('every query of every block sees exactly its own path', () => {
  const rounds = fc.array(fc.array(fc.tuple(fc.nat(), fc.array(fc.nat(2), { minLength: 1 })), { minLength: 1 }));
  fc.assert(
    fc.property(rounds, fc.integer({ min: 1, max: 9 }), (all, size) => {
      const tree = new GrowingTree();
      const paths = new Map([[-1, []]]);
      for (const round of all) {
        const known = [...paths.keys()];
        for (const [pick, tokens] of round) {
          const parent = known[pick % known.length];
          paths.set(tree.add(parent, tokens), [...paths.get(parent), ...tokens]);
        }
        const unread = tree.takeUnread();
        let next = 0;
        for (const { queries, keys, keyCount, reveal } of tree.blocks(unread, size)) {
          expect([queries.start, queries.length <= size]).toEqual([next, true]);
          const mask = reveal(new Float32Array(queries.length * (keyCount + 1)).fill(-Infinity), keyCount + 1);
          for (let query = 0; query < queries.length; query++, next++) {
            const seen = [...keys()].filter((_, key) => mask[query * (keyCount + 1) + key] === 0).sort((a, b) => a - b);
            const path = paths.get(unread.start + next);
            if (path) expect(seen.map((node) => tree.tokens[node])).toEqual(path);
          }
        }
        expect(next).toBe(unread.length);
      }
    }),
    { seed: 1, numRuns: 40 },
  );
});

test('a wave counts a shared prompt once, and a request that cannot fit goes alone', () => {
  const request = (prompt, maxNewTokens) => ({ prompt: Int32Array.from(prompt), maxNewTokens });
  const waves = wavesOf([request([1, 2, 3], 3), request([1, 2, 3], 3), request([1, 4], 3), request([5], 20)], 10);
  expect(waves.map(({ requests: { length }, tokens }) => [length, tokens])).toEqual([
    [3, 10],
    [1, 20],
  ]);
});

test('a decoder that remembers writes the same, and reads only what is new while its cache has room', async () => {
  async function rounds(remembers, cacheTokens) {
    using counter = countingReads();
    const tokens = await withPolicy(async ({ policy }) => {
      using decoder = new Decoder(policy({ cacheTokens }), WARM, remembers);
      const first = await decoder.answer(requests());
      const later = requests().map((one, index) => ({ ...one, prompt: Int32Array.of(...first[index].tokens, 7) }));
      return [await decoder.answer(later), await decoder.answer(requests())].flat().map((call) => [...call.tokens]);
    });
    return { tokens, read: counter.read };
  }
  const [plain, roomy, tight] = [await rounds(false, 4096), await rounds(true, 4096), await rounds(true, 100)];
  expect([roomy.tokens, tight.tokens]).toEqual([plain.tokens, plain.tokens]);
  expect(roomy.read).toBeLessThan(0.8 * plain.read);
});
