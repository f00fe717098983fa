import type { Call } from '../generate/call.ts';
import { generate } from '../generate/generate.ts';
import { Device, listDevices } from '../ggml/device.ts';
import type { Weights } from '../ggml/gguf-reader.ts';
import type { Runtime } from '../ggml/runtime.ts';
import type { TensorType } from '../ggml/tensor-types.ts';
import type { ModelConfig } from '../model/config.ts';
import { LiveAdapter } from '../model/live-adapter.ts';
import { Model } from '../model/model.ts';
import { randomAdapter, randomWeights } from '../model/random-model.ts';
import type { Sequence } from '../model/token-tree.ts';
import { at, cosine, norm, sum } from '../numbers.ts';
import { fillUniform, seededRandom } from '../random.ts';
import { SPARSITY } from '../window/sizes.ts';
import { Window, type WindowSettings } from '../window/window.ts';
import { AdamW } from './adamw.ts';
import type { ExecutionPlan } from './plan.ts';
import { likelihood, Trainer, type Objective } from './trainer.ts';

export interface SelfTestResult {
  readonly passed: boolean;
  /** The worst over all cases, relative to the CPU. */
  readonly lossError: number;
  /** In one token's log-probability, where a fault at the edge of a tile shows that the mean would hide. */
  readonly tokenError: number;
  readonly normError: number;
  readonly cosine: number;
}

const LIMITS = { lossError: 0.01, tokenError: 0.3, normError: 0.05, cosine: 0.99 };

/** Large enough for the kernels that real models use: Metal's matrix kernel starts at 64 values and 9 columns. */
const SIZES = {
  layers: 2,
  width: 256,
  mlpWidth: 512,
  heads: 4,
  keyHeads: 2,
  vocabulary: 1024,
  contextLength: 512,
  normEpsilon: 1e-6,
  ropeBase: 10_000,
  ropeStretch: 1,
};

const TILES = { treeTokens: 512, blockTokens: 64, headTokens: 64 };

const CASES: readonly { config: ModelConfig; plan: ExecutionPlan; cacheType: TensorType }[] = [
  {
    config: { ...SIZES, architecture: 'qwen3', headSize: 128 },
    plan: { ...TILES, chunkTokens: 512, keepBytes: 2 ** 30, transposedCopies: true },
    cacheType: 'q8_0',
  },
  // The batch has 129 nodes, so here the last goes through alone, and meets the kernels for single tokens.
  {
    config: { ...SIZES, architecture: 'llama', headSize: 64 },
    plan: { ...TILES, chunkTokens: 64, keepBytes: 0, transposedCopies: false },
    cacheType: 'f16',
  },
];

/** Every head keeps the same keys on any device, so that no near tie decides the result. */
const WINDOW: Omit<WindowSettings, 'cacheType'> = {
  capacity: 256,
  dualChunk: { size: 80, local: 16, originalLength: 128 },
  sparsity: {
    ...SPARSITY,
    block: 16,
    forcedColumns: 4,
    forcedDistances: 16,
    from: 128,
    recall: 0,
    least: { columns: 0, distances: 0 },
  },
};

/** Three chunks: two read densely, one sparsely, and a token as in decoding. */
async function readOn(model: Model, cacheType: TensorType): Promise<number[]> {
  using window = new Window(model, { ...WINDOW, cacheType });
  const text = Array.from({ length: 194 }, (_, index) => (index * index) % SIZES.vocabulary);
  return await window.score(text, 120);
}

/** Two replies to one prompt. */
function testBatch(): Sequence[] {
  const random = seededRandom(4);
  const draw = (length: number): number[] => Array.from({ length }, () => Math.floor(random() * SIZES.vocabulary));
  const prompt = draw(40);
  return [45, 46].map((length) => {
    const tokens = Int32Array.from([...prompt, ...draw(length)]);
    return { tokens, mask: new Uint8Array(tokens.length).fill(1, prompt.length) };
  });
}

async function gradientOf(trainer: Trainer) {
  const objective = likelihood(testBatch());
  const scores: Float64Array[] = [];
  const weigh: Objective['weigh'] = (sequence, row) => objective.weigh(sequence, (scores[sequence] = row));
  return { ...(await trainer.gradient({ ...objective, weigh })), scores: scores.flatMap((row) => [...row]) };
}

/** How two updates change an adapter. The gradients are given, so that rounding in a pass decides no sign. */
function updateOn(device: Device, config: ModelConfig) {
  const adapter = randomAdapter(config, 16);
  using live = new LiveAdapter(device, adapter);
  using optimiser = new AdamW(device, live);
  const sizes = [1, 2].map((seed) => {
    live.gradients.write(fillUniform(new Float32Array(adapter.parameters.length), 1, seededRandom(seed)));
    const size = optimiser.gradientNorm();
    optimiser.update({ learningRate: 0.01, weightDecay: 0.1, gradientFactor: 1 / size });
    return size;
  });
  return { size: sum(sizes), change: live.weights.read().map((value, index) => value - at(adapter.parameters, index)) };
}

function sampleOn(network: Model, { live }: Trainer, plan: ExecutionPlan): Promise<Call[]> {
  const prompt = at(testBatch(), 0).tokens.subarray(0, 9);
  const requests = [0, 1].map((seed) => ({ prompt, maxNewTokens: 3, random: seededRandom(seed), steer: () => [] }));
  const policy = { network, adapter: live, plan: { ...plan, cacheTokens: 64 } };
  return generate(policy, requests, { temperature: 1, topP: 1 });
}

async function withTrainer<Result>(
  device: Device,
  weights: Weights,
  plan: ExecutionPlan,
  use: (trainer: Trainer, model: Model) => Promise<Result>,
): Promise<Result> {
  using model = new Model(device, weights, plan);
  using trainer = new Trainer(model, randomAdapter(model.config, 16, 0.02), plan);
  return await use(trainer, model);
}

/**
 * Takes a training step's gradient, makes an update and reads a long window on a small random model, on the device and on the CPU,
 * which also scores what the device samples. When the device is the CPU, this compares its shortcuts with the
 * operations that a GPU would run.
 */
export async function selfTest(runtime: Runtime, tested: Device): Promise<SelfTestResult> {
  const devices = listDevices(runtime);
  using reference = new Device(runtime, at(devices, devices.length - 1), { portable: tested.info.backend === 'cpu' });
  const worst = { lossError: 0, tokenError: 0, normError: 0, cosine: 1 };
  for (const { config, plan, cacheType } of CASES) {
    const weights = randomWeights(runtime.ggml, config, {
      typeOf: (name) => (/_[qv]\.|down/.test(name) ? 'q4_k' : 'q8_0'),
    });
    const actual = await withTrainer(tested, weights, plan, async (trainer, model) => {
      const [result, calls] = [await gradientOf(trainer), await sampleOn(model, trainer, plan)];
      const read = await readOn(model, cacheType);
      return {
        ...result,
        calls,
        scores: [...result.scores, ...read, ...calls.flatMap((call) => call.logProbabilities)],
      };
    });
    const expected = await withTrainer(reference, weights, plan, async (trainer, model) => {
      const [result, scored] = [await gradientOf(trainer), await trainer.logProbabilities(actual.calls)];
      const read = await readOn(model, cacheType);
      return { ...result, scores: [...result.scores, ...read, ...scored.flatMap((row) => [...row])] };
    });
    worst.lossError = Math.max(worst.lossError, Math.abs(actual.loss / expected.loss - 1));
    const tokenErrors = actual.scores.map((score, index) => Math.abs(score - at(expected.scores, index)));
    worst.tokenError = Math.max(worst.tokenError, ...tokenErrors);
    const [update, expectedUpdate] = [updateOn(tested, config), updateOn(reference, config)];
    worst.normError = Math.max(worst.normError, Math.abs(update.size / expectedUpdate.size - 1));
    for (const [one, other] of [
      [actual.gradient, expected.gradient],
      [update.change, expectedUpdate.change],
    ] as const) {
      worst.normError = Math.max(worst.normError, Math.abs(norm(one) / norm(other) - 1));
      worst.cosine = Math.min(worst.cosine, cosine(one, other) || 0);
    }
  }
  const errors = ['lossError', 'tokenError', 'normError'] as const;
  const passed = errors.every((error) => worst[error] <= LIMITS[error]) && worst.cosine >= LIMITS.cosine;
  return { passed, ...worst };
}
