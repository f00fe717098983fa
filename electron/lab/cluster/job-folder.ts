// What a job's folder holds. `resources/cluster/whetstone_job/folder.py` is the other side of this.
import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import path from 'node:path';
import { z } from 'zod';
import { Best, Validation } from '../training/progress.ts';
import { RunRecord } from '../training/run-record.ts';
import { HeldOutScores } from './origin.ts';

const FILES = {
  record: 'job.json',
  data: 'data',
  /** The run's own copies, which the import needs again. */
  rows: 'data/rows.jsonl',
  heldOut: 'data/held-out-rows.jsonl',
  /** The rows that the finished adapter is scored on: as `eval` reads them, and as tokens. */
  scoredRows: 'data/scored-rows.jsonl',
  scored: 'data/scored.jsonl',
  sequences: 'data/sequences.jsonl',
  prompts: 'data/prompts.jsonl',
  validation: 'data/validation.jsonl',
  steps: 'data/steps.jsonl',
  tokens: 'data/tokens.json',
  start: 'start',
  metrics: 'output/metrics.jsonl',
  adapters: 'output/adapters',
  outcome: 'output/outcome.json',
};

export type JobFile = keyof typeof FILES;

export const jobFile = (folder: string, file: JobFile): string => path.join(folder, FILES[file]);

export const adapterFolder = (folder: string, step: number): string =>
  path.join(jobFile(folder, 'adapters'), `step-${step}`);

export async function checksumOf(file: string): Promise<string> {
  const hash = createHash('sha256');
  for await (const piece of createReadStream(file)) hash.update(piece as Buffer);
  return hash.digest('hex');
}

const count = z.number().int().positive();

/** What `job.json` holds. */
export const JobRecord = z.object({
  job: z.string().min(1),
  /** What transformers loads there. */
  weights: z.string().min(1),
  /** The same as a MODEL here. A file has its fingerprint. */
  base: z.object({ model: z.string().min(1), fingerprint: z.string().optional() }),
  ...RunRecord.pick({ recipe: true, parent: true, fromRows: true, heldOutRows: true, phases: true, notices: true })
    .shape,
  rows: RunRecord.shape.rows.unwrap(),
  totalSteps: count,
  stretches: z.array(z.object({ firstStep: count, limit: count, longest: count, ropeBase: z.number().optional() })),
  scoring: z.object({ rows: z.number(), maxNewTokens: count }),
  leftBehind: z.array(z.string()),
  /** Of the files in `data`, by their names. */
  checksums: z.record(z.string(), z.string()),
});
export type JobRecord = z.infer<typeof JobRecord>;

/** What the job writes last. */
export const Outcome = z.object({
  job: z.string(),
  weights: z.string(),
  device: z.string(),
  steps: count,
  /** The adapter that the run stands for, and that was scored. */
  keptStep: count,
  /** The checksum of each adapter's weights, by its folder's name. */
  adapters: z.record(z.string(), z.string()),
  best: Best.optional(),
  validated: Validation.shape.rows.optional(),
  startingLoss: z.number().optional(),
  startingScore: z.number().optional(),
  scores: HeldOutScores.extend({ outputs: z.array(z.string()) }).optional(),
  notices: z.array(z.string()),
});
export type Outcome = z.infer<typeof Outcome>;
