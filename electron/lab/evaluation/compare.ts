import { stat } from 'node:fs/promises';
import { z } from 'zod';
import { agreedHabits, mergeHabits } from '../chat/habits.ts';
import type { JobContext } from '../jobs/events.ts';
import { resolveSpeaker, type Speaker } from '../models/resolve.ts';
import { settleReward } from '../rewards/settle.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { EvalRequest, evaluateInWorker, withCorpus, type Evaluation } from './evaluate.ts';
import { keepingRows } from './kept-rows.ts';
import { compareRows, type Difference } from './statistics.ts';

export const CompareRequest = EvalRequest.omit({ model: true }).extend({
  models: z.array(z.string().min(1)).min(1).max(8),
});

export interface ComparedModel extends Evaluation {
  readonly model: string;
  /** The system prompt that it was given. */
  readonly system?: string;
  /** Against the first model, on the rows that both could take. */
  readonly difference?: Difference;
}

export interface Comparison {
  readonly models: ComparedModel[];
}

/** The rows of `after` that `before` has too, each with that one's. */
export function pairRows<Row extends { line: number }>(before: readonly Row[], after: readonly Row[]) {
  // Several rows of a JSON list may stand on one line.
  const waiting = new Map<number, Row[]>();
  for (const row of before.toReversed()) waiting.set(row.line, (waiting.get(row.line) ?? []).concat(row));
  return after.flatMap((row) => {
    const partner = waiting.get(row.line)?.pop();
    return partner ? [{ before: partner, after: row }] : [];
  });
}

function differenceOf(first: Evaluation, other: Evaluation): Difference | undefined {
  const pairs = pairRows(first.rows, other.rows);
  if (pairs.length === 0) return undefined;
  return compareRows(
    pairs.map(({ before }) => before.reward),
    pairs.map(({ after }) => after.reward),
  );
}

export const naming = ({ signal, report }: JobContext, name: string): JobContext => ({
  signal,
  report: (event) => report(event.kind === 'progress' ? { ...event, label: `${name}: ${event.label}` } : event),
});

/** Scores each model on the same rows, one after the other. */
export async function compareModels(
  workspace: Workspace,
  { models: names, ...asked }: z.infer<typeof CompareRequest>,
  context: JobContext,
  labels: readonly string[] = names,
): Promise<Comparison> {
  await stat(asked.data);
  const request = await withCorpus(workspace, asked, context);
  const reward = await settleReward(workspace, request, context);
  // All of them first, so that a mistyped name costs no waiting.
  const entrants: { name: string; model: Speaker }[] = [];
  for (const [index, name] of names.entries())
    entrants.push({ name: labels[index] ?? name, model: await resolveSpeaker(workspace, name, context) });
  // A base would lose to its tuned self merely for lack of the instruction, so it gets what the others agree on.
  const agreed = { ...agreedHabits(entrants.map(({ model }) => model.habits)), reader: undefined };
  return keepingRows(workspace, { models: entrants.map(({ model }) => model), request, reward }, async (folder) => {
    const models: ComparedModel[] = [];
    for (const { name, model } of entrants) {
      const habits = mergeHabits(mergeHabits(agreed, model.habits), request);
      const input = { workspace, request, model: { ...model, habits }, reward, folder };
      const evaluation = await evaluateInWorker(input, naming(context, name));
      const difference = models[0] && differenceOf(models[0], evaluation);
      models.push({ model: name, system: habits.system, ...evaluation, difference });
    }
    return { models };
  });
}
