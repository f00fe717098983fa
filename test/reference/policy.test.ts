import { expect, test } from 'vitest';
import { generate } from '../../native/generate/generate.ts';
import { readGguf } from '../../native/ggml/gguf-reader.ts';
import { Model } from '../../native/model/model.ts';
import { randomAdapter } from '../../native/model/random-model.ts';
import { targetCount } from '../../native/model/token-tree.ts';
import { sum } from '../../native/numbers.ts';
import { seededRandom } from '../../native/random.ts';
import { policyObjective } from '../../native/train/policy-loss.ts';
import { Trainer } from '../../native/train/trainer.ts';
import { Vocabulary } from '../../electron/lab/chat/vocabulary.ts';
import { openCpu, plan, randomBatch, relativeError } from '../support/engine.ts';
import { tinyGguf, writeTinyFolder } from '../support/tiny-models.ts';
import { inPeftLayout, record, trlGradients } from './parity.ts';
import { realGguf } from './peers.js';

const COMMON = {
  ratio: 'token',
  clipLow: 0.2,
  clipHigh: 0.2,
  kl: 0,
  importance: 'off',
  importanceCap: 2,
  maxNewTokens: 12,
  temperature: 0.7,
};
const METHODS = {
  'GRPO with KL': { ...COMMON, aggregation: 'sequence', kl: 0.04 },
  'Dr. GRPO': { ...COMMON, aggregation: 'constant' },
  DAPO: { ...COMMON, aggregation: 'token', clipHigh: 0.28 },
  GSPO: { ...COMMON, aggregation: 'sequence', ratio: 'sequence', clipLow: 3e-4, clipHigh: 4e-4 },
};
const STEP = { learningRate: 5e-4, weightDecay: 0, maxGradientNorm: 0 };

async function withTrainer(file, use, adapterSize) {
  using device = openCpu();
  using network = new Model(device, await readGguf(file), plan({ transposedCopies: false }));
  using trainer = new Trainer(
    network,
    randomAdapter(network.config, 16, adapterSize),
    plan({ transposedCopies: false }),
  );
  const policy = { network, adapter: trainer.live, plan: { chunkTokens: 512, blockTokens: 128, cacheTokens: 4096 } };
  return await use(trainer, (requests) => generate(policy, requests, { temperature: COMMON.temperature, topP: 1 }));
}

const groupsOf = (prompts, steer) =>
  prompts.flatMap((prompt, row) =>
    [0, 1, 2, 3].map((reply) => ({
      prompt,
      maxNewTokens: 12,
      random: seededRandom(row, reply),
      steer: (written) => steer(written, reply),
    })),
  );

test("loss and gradient are TRL's on rollouts that an update has made stale", async () => {
  const folder = writeTinyFolder({ tiedHead: false });
  const file = await tinyGguf({ folder });
  await withTrainer(file, async (trainer, sample) => {
    // Replies of several lengths, some with a span that is only read.
    const steer = ({ length }, reply) => (length >= 3 + 2 * reply ? 'end' : length === 4 ? [7, 8] : []);
    const calls = await sample(
      groupsOf(
        randomBatch([20, 31], { shared: 9 }).map(({ tokens }) => tokens),
        steer,
      ),
    );
    const scores = (adapterOff) => trainer.logProbabilities(calls, { ...COMMON, adapterOff });
    const [old, reference] = [await scores(false), await scores(true)];
    const samplesFor = (advantages) =>
      calls.map((call, index) => ({
        ...{ ...call, trajectoryTokens: targetCount(call), advantage: advantages[index] },
        ...{ old: old[index], reference: reference[index] },
      }));
    await trainer.step(policyObjective(samplesFor([1, -1, 1, -1, 1, -1, 1, -1]), METHODS.DAPO), STEP);
    const samples = samplesFor([1.5, -0.5, -0.5, -0.5, 0.9, 0.9, -0.9, -0.9]);

    const theirs = await trlGradients(folder, file, trainer.currentAdapter(), samples, Object.values(METHODS));
    for (const [index, [name, settings]] of Object.entries(METHODS).entries()) {
      const objective = policyObjective(samples, settings);
      const { loss, gradient } = await trainer.gradient(objective);
      const clipped = sum(objective.seen.map((seen) => seen.clipped)) / sum(samples.map(targetCount));
      expect(record(`${name}, share of tokens clipped`, clipped)).toSatisfy((share) => share > 0.05 && share < 0.95);
      expect(record(`${name}, loss`, Math.abs(loss - theirs[index].loss))).toBeLessThan(1e-5);
      const ours = await inPeftLayout(file, trainer.currentAdapter(), gradient);
      const errors = [...theirs[index].gradients].map(([tensor, values]) => relativeError(ours.get(tensor), values));
      expect(errors).toHaveLength(ours.size);
      expect(record(`${name}, worst gradient tensor`, Math.max(...errors))).toBeLessThan(1e-4);
    }
  });
});

test.each([
  ['f32', 1e-3],
  ['q8_0', 0.05],
])('sampler and trainer agree on the real model in %s to %d', async (quant, limit) => {
  const file = await realGguf(quant);
  await using vocabulary = await Vocabulary.open(file, { useGpu: false });
  const prompts = ['The oldest bridge in the town', 'To mend a puncture, first'].map((text) =>
    Int32Array.from(vocabulary.encode(text)),
  );
  const gapsOf = async (trainer, sample) => {
    const calls = await sample(groupsOf(prompts, () => []));
    const scores = await trainer.logProbabilities(calls, COMMON);
    return calls.flatMap(({ logProbabilities }, call) =>
      logProbabilities.map((score, at) => Math.abs(score - scores[call][at])),
    );
  };
  const gaps = await withTrainer(file, gapsOf, 0.005);
  expect(gaps).toHaveLength(96);
  expect(record(`${quant}, largest gap in log-probability`, Math.max(...gaps))).toBeLessThan(limit);
});
