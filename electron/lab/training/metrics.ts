import { open } from 'node:fs/promises';
import { z } from 'zod';
import { unlessMissing } from '../errors.ts';
import { jsonLines } from '../json.ts';
import { writeAtomically } from '../workspace/files.ts';

/** One line of `metrics.jsonl`. */
export const Metric = z.object({
  step: z.number(),
  loss: z.number(),
  validationLoss: z.number().optional(),
  learningRate: z.number(),
  gradientNorm: z.number(),
  /** All tokens of the batch, as if none were shared. */
  tokens: z.number(),
  trainedTokens: z.number(),
  seconds: z.number(),
  /** How long the rest is expected to take. */
  secondsLeft: z.number(),
  memoryBytes: z.number(),

  // The rest is for reinforcement learning. A step of its warm-up has only `phase`, which is 0.
  phase: z.number().optional(),
  /** The mean reward of the rows held out for validation. */
  validationScore: z.number().optional(),
  /** The mean over every rollout of the step, before any penalty for length. */
  reward: z.number().optional(),
  taskRewards: z.record(z.string(), z.number()).optional(),
  componentRewards: z.record(z.string(), z.number()).optional(),
  entropy: z.number().optional(),
  /** Absent while the gate is off, or calibrates itself. */
  band: z.object({ low: z.number(), high: z.number() }).optional(),
  gate: z.enum(['open', 'positive-only']).optional(),
  replyLength: z.number().optional(),
  /** From the model with its adapter off. Where it is no part of the loss, only now and then. */
  kl: z.number().optional(),
  /** Of the trained tokens. */
  clippedShare: z.number().optional(),
  /** Of the groups. */
  flatShare: z.number().optional(),
  /** Of the replies. */
  cutOffShare: z.number().optional(),
  gatedShare: z.number().optional(),
  /** The mean distance between the sampler's log-probabilities and the trainer's. */
  samplerGap: z.number().optional(),
  /** Zero when no reply had anything to teach. */
  updates: z.number().optional(),
  carriedPrompts: z.number().optional(),
  rewardFailures: z.number().optional(),
});
export type Metric = z.infer<typeof Metric>;

function parseLine(line: string): Metric[] {
  try {
    return [Metric.parse(JSON.parse(line))];
  } catch {
    // A crash or a full disk tore it. Resuming writes that step again.
    return [];
  }
}

/** Reads a metrics file as it grows, and from its start again when resuming has rewritten it. */
export class MetricsReader {
  #offset = 0;
  #identity: string | undefined;

  constructor(private readonly file: string) {}

  async next(): Promise<{ metrics: Metric[]; fromStart: boolean }> {
    const handle = await unlessMissing(open(this.file), undefined);
    if (!handle) return { metrics: [], fromStart: this.#identity === undefined };
    try {
      const { ino, birthtimeMs, size } = await handle.stat();
      const identity = `${ino} ${birthtimeMs}`;
      const fromStart = identity !== this.#identity || size < this.#offset;
      if (fromStart) this.#offset = 0;
      this.#identity = identity;
      const { buffer, bytesRead } = await handle.read(Buffer.alloc(size - this.#offset), { position: this.#offset });
      const whole = buffer.subarray(0, bytesRead).lastIndexOf('\n') + 1;
      this.#offset += whole;
      return { metrics: buffer.toString('utf8', 0, whole).split('\n').filter(Boolean).flatMap(parseLine), fromStart };
    } finally {
      await handle.close();
    }
  }
}

export const readMetrics = async (file: string): Promise<Metric[]> => (await new MetricsReader(file).next()).metrics;

/** Forgets the steps after a checkpoint, which are about to be taken again, and amends its own. */
export async function rewindMetrics(file: string, step: number, amendment: Partial<Metric> = {}): Promise<void> {
  const kept = (await readMetrics(file)).filter((metric) => metric.step <= step);
  await writeAtomically(
    file,
    jsonLines(kept.map((metric) => (metric.step === step ? { ...metric, ...amendment } : metric))),
  );
}
