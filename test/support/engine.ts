import { Device, listDevices } from '../../native/ggml/device.ts';
import { openRuntime } from '../../native/ggml/runtime.ts';
import { Adapter } from '../../native/model/adapter.ts';
import { LiveAdapter } from '../../native/model/live-adapter.ts';
import { Model } from '../../native/model/model.ts';
import { norm, sum } from '../../native/numbers.ts';
import { seededRandom } from '../../native/random.ts';
import { AdamW } from '../../native/train/adamw.ts';
import { likelihood, Trainer } from '../../native/train/trainer.ts';

export const runtime = await openRuntime({ useGpu: false });

export const openCpu = (options = {}) => new Device(runtime, listDevices(runtime).at(-1), options);

/** A copy of the trainer's state. */
export function stateOf(trainer) {
  const { optimiser, lossScale } = trainer.currentState();
  const { steps, firstMoment, secondMoment } = optimiser;
  return { lossScale, optimiser: { steps, firstMoment: firstMoment.read(), secondMoment: secondMoment.read() } };
}

/** Over all predicted tokens. */
export async function meanLoss(trainer, sequences) {
  const scores = (await trainer.logProbabilities(sequences)).flatMap((row) => [...row]);
  return -sum(scores) / scores.length;
}

export const tinyConfig = (architecture, changes = {}) => ({
  architecture,
  layers: 2,
  width: 64,
  mlpWidth: 96,
  heads: 4,
  keyHeads: 2,
  headSize: architecture === 'qwen3' ? 32 : 16,
  vocabulary: 288,
  contextLength: 4096,
  normEpsilon: 1e-6,
  ropeBase: 10_000,
  ropeStretch: 1,
  ...changes,
});

export const plan = (changes = {}) => ({
  treeTokens: 512,
  chunkTokens: 512,
  blockTokens: 16,
  headTokens: 16,
  keepBytes: 2 ** 30,
  transposedCopies: true,
  ...changes,
});

/** Rows that begin with the same `shared` tokens and are trained on their second half. */
export function randomBatch(lengths, { shared = 0, vocabulary = 288, seed = 1 } = {}) {
  const random = seededRandom(seed);
  const draw = (length) => Array.from({ length }, () => Math.floor(random() * vocabulary));
  const prefix = draw(shared);
  return lengths.map((length) => ({
    tokens: Int32Array.from([...prefix, ...draw(length)]),
    mask: new Uint8Array(shared + length).fill(1, shared + Math.floor(length / 2)),
  }));
}

export async function gradientOf(device, weights, adapter, batch, changes = {}) {
  using model = new Model(device, weights, plan(changes));
  using trainer = new Trainer(model, adapter, plan(changes));
  return await trainer.gradient(likelihood(batch));
}

/** The parameters after an update for each gradient. */
export function afterAdamW(parameters, gradients, step) {
  using device = openCpu();
  const adapter = new Adapter('llama', [{ name: 'blk.0', inputs: 1, outputs: parameters.length - 1, rank: 1 }], 1);
  adapter.parameters.set(parameters);
  using live = new LiveAdapter(device, adapter);
  using optimiser = new AdamW(device, live);
  for (const gradient of gradients) {
    live.gradients.write(Float32Array.from(gradient));
    optimiser.update(step);
  }
  return live.weights.read();
}

export const relativeError = (actual, expected) =>
  norm(Float32Array.from(actual, (value, index) => value - expected[index])) / norm(expected);
