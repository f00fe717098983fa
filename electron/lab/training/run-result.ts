// Base against tuned, on the rows that the run held out. The replies are stored, and the scores follow from them.
import { rm } from 'node:fs/promises';
import { z } from 'zod';
import { readGguf } from '../../../native/ggml/gguf-reader.ts';
import { readConfig } from '../../../native/model/config.ts';
import { at } from '../../../native/numbers.ts';
import { isStrategy } from '../agents/settings.ts';
import { replyLimit } from '../chat/language-model.ts';
import { UsageError } from '../errors.ts';
import { naming, pairRows } from '../evaluation/compare.ts';
import { EvalRequest, evaluateResolved, type ScoredRow } from '../evaluation/evaluate.ts';
import { conclude, Goal, judge, Trial, type Conclusion, type Judgement } from '../evaluation/goals.ts';
import type { JobContext } from '../jobs/events.ts';
import { jsonLine } from '../json.ts';
import { resolveModel } from '../models/resolve.ts';
import { contextOf, questionOf } from '../rewards/attempt.ts';
import { statOf, writeAtomically } from '../workspace/files.ts';
import { readRecord, writeRecord } from '../workspace/records.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { storedRows } from './run-rows.ts';
import { runFile, type Run } from './run-store.ts';

const MOST_CATEGORIES = 1000;

export const Preference = z.enum(['base', 'tuned', 'neither']);

const ResultRecord = z.object({
  goal: Goal,
  checkpoint: z.string(),
  system: z.string().optional(),
  /** The training rows' different answers. */
  categories: z.array(z.string()),
  trials: z.array(Trial),
  /** The user's blind choices, by the index of the row. */
  preferences: z.record(z.string(), Preference),
});
type ResultRecord = z.infer<typeof ResultRecord>;

export type RunResult = Omit<ResultRecord, 'trials' | 'categories'> & Judgement & Conclusion;

async function* answersIn(file: string): AsyncGenerator<string> {
  for await (const row of storedRows(file)) if ('messages' in row) yield row.messages.at(-1)?.content ?? '';
}

async function trainedCategories(run: Run): Promise<string[]> {
  const answers = new Set<string>();
  for await (const answer of answersIn(runFile(run, 'rows'))) if (answers.add(answer).size === MOST_CATEGORIES) break;
  return [...answers];
}

async function withContextsApart(run: Run): Promise<string> {
  async function* lines(): AsyncGenerator<string> {
    for await (const row of storedRows(runFile(run, 'heldOut'))) {
      if ('text' in row) continue;
      const [question, answer, context] = [questionOf(row), row.messages.at(-1)?.content, contextOf(row)];
      yield jsonLine({ question, answer, context, task: row.task });
    }
  }
  await writeAtomically(runFile(run, 'heldOutReading'), lines());
  return runFile(run, 'heldOutReading');
}

export const hasResult = async (run: Pick<Run, 'folder'>): Promise<boolean> =>
  (await statOf(runFile(run, 'result'))) !== undefined;

export const forgetResult = (run: Run): Promise<void> => rm(runFile(run, 'result'), { force: true });

/** Only for the holder of the run's lock. */
export async function makeResult(workspace: Workspace, run: Run, context: JobContext): Promise<void> {
  const {
    goal,
    agent,
    device,
    thinking,
    reward,
    judge: judgeModel,
    thinkingBudget,
    maxNewTokens: trained,
  } = run.record.recipe;
  if (!goal || !run.record.heldOutRows) {
    throw new UsageError(`${run.id} held no rows out; score it with "whetstone eval", or train with --goal.`);
  }
  const data = runFile(run, 'heldOut');
  const references: string[] = [];
  for await (const answer of answersIn(data)) references.push(answer);
  const researches = isStrategy(agent);
  const maxNewTokens = trained ?? (thinking === 'on' || researches ? undefined : replyLimit(references));
  const asked = EvalRequest.parse({
    model: run.id,
    data: agent === 'memory' ? await withContextsApart(run) : data,
    device,
    maxNewTokens,
    thinkingBudget,
    reward,
    // Both models drive the loop, so the base is not judged on prompts that it would never get.
    mode: researches ? 'research' : agent,
    maxSteps: run.record.recipe.maxSteps,
    ...(judgeModel && { judge: judgeModel }),
  });
  const request = { ...asked, corpus: researches ? runFile(run, 'corpus') : undefined };
  const tuned = await resolveModel(workspace, run.id, context);
  // The base keeps its own RoPE base, but must be let read the same rows.
  const rope = tuned.rope && { ...tuned.rope, base: readConfig(await readGguf(tuned.file)).ropeBase };
  const base = { ...tuned, adapterFile: undefined, rope };
  const before = await evaluateResolved(workspace, base, request, naming(context, 'Base model'));
  const after = await evaluateResolved(workspace, tuned, request, naming(context, 'Tuned model'));

  const lines: number[] = [];
  for await (const { line } of storedRows(data)) lines.push(line);
  const attempt = (row: ScoredRow) => ({ output: row.output, cutOff: row.cutOff, loss: row.loss, reward: row.reward });
  await writeRecord(runFile(run, 'result'), {
    goal,
    checkpoint: tuned.checkpoint ?? run.id,
    system: tuned.habits.system,
    categories: goal === 'categories' ? await trainedCategories(run) : [],
    trials: pairRows(before.rows, after.rows).map(({ before: one, after: other }) => ({
      line: at(lines, one.line - 1),
      prompt: one.prompt,
      reference: one.reference,
      base: attempt(one),
      tuned: attempt(other),
    })),
    preferences: {},
  } satisfies ResultRecord);
}

export async function readResult(run: Run): Promise<RunResult> {
  const { trials, categories, ...facts } = await readRecord(runFile(run, 'result'), ResultRecord);
  const judgement = judge(facts.goal, trials, categories);
  return { ...facts, ...conclude(judgement), ...judgement };
}

export async function savePreferences(run: Run, preferences: ResultRecord['preferences']): Promise<void> {
  const file = runFile(run, 'result');
  await writeRecord(file, { ...(await readRecord(file, ResultRecord)), preferences });
}
