import { z } from 'zod';
import { readGguf } from '../../../native/ggml/gguf-reader.ts';
import { decodeAdapter } from '../../../native/model/adapter-gguf.ts';
import { LiveAdapter } from '../../../native/model/live-adapter.ts';
import { Model } from '../../../native/model/model.ts';
import { withRope } from '../../../native/model/retuned-rope.ts';
import { targetCount, type Sequence } from '../../../native/model/token-tree.ts';
import { at, NonFiniteError, sum } from '../../../native/numbers.ts';
import { BatchRunner } from '../../../native/train/batch-runner.ts';
import { scoringPlan } from '../../../native/train/plan.ts';
import { sequenceLosses } from '../../../native/train/trainer.ts';
import { engineBytes } from '../chat/engine-bytes.ts';
import type { LanguageModel } from '../chat/language-model.ts';
import { LlamaEngine } from '../chat/llama-engine.ts';
import { RefusedPrompt } from '../chat/server-faults.ts';
import { ServerModel } from '../chat/server-model.ts';
import { capacityOf, spread } from '../chat/server-work.ts';
import { ProblemList } from '../datasets/read-examples.ts';
import type { Compute } from '../devices/compute.ts';
import { openDevice } from '../devices/device-tasks.ts';
import { progressReporter, type JobContext } from '../jobs/events.ts';
import { claimMemory } from '../jobs/memory-budget.ts';
import { Turns } from '../jobs/turns.ts';
import type { ResolvedModel } from '../models/resolve.ts';
import { whyNotTrainable } from '../models/summary.ts';
import { questionOf } from '../rewards/attempt.ts';
import { openScorer } from '../rewards/scorer.ts';
import { judgeBytes } from '../rewards/settle.ts';
import { rangeOf } from '../rewards/terms.ts';
import { counted } from '../wording.ts';
import type { EvalInput, Evaluation, ScoredReply, ScoredRow, Scoring } from './evaluate.ts';
import { openKeeper } from './kept-rows.ts';
import { readQuestions, type Question } from './questions.ts';
import type { Answerer } from './reading.ts';
import { meanCost, meanScore, summarise, summariseReading } from './summary.ts';

async function openAnswerer({ workspace, request, model, compute }: EvalInput, context: JobContext): Promise<Answerer> {
  const replying = (speaker: LanguageModel, close: () => Promise<void>): Answerer => ({
    thinks: speaker.thinks,
    answer: (question, options) => speaker.reply(question, options),
    [Symbol.asyncDispose]: close,
  });
  if (request.mode) return (await import('./reading.ts')).openReading(workspace, model, request, compute, context);
  if ('url' in model) return replying(new ServerModel(model, model.habits, context), () => Promise.resolve());
  const engine = await LlamaEngine.open(model, compute, context);
  return replying(engine.speaking(model.habits), () => engine[Symbol.asyncDispose]());
}

/** Greedy samples would all be the same. */
const SEVERAL_SAMPLES_TEMPERATURE = 0.7;

async function measureLosses(
  model: ResolvedModel,
  compute: Compute,
  sequences: readonly Sequence[],
  context: JobContext,
) {
  const weights = withRope(await readGguf(model.file), model.rope);
  if (whyNotTrainable(weights)) return null;
  context.report({ kind: 'progress', label: 'Measuring the loss' });
  using device = await openDevice(compute);
  const plan = scoringPlan(device.info.backend);
  using network = new Model(device, weights, plan);
  const adapter = model.adapterFile && decodeAdapter(device.ggml, await readGguf(model.adapterFile), weights);
  using live = adapter ? new LiveAdapter(device, adapter) : undefined;
  using runner = new BatchRunner(network, plan, live);
  return await sequenceLosses(runner, sequences, plan, context.signal).catch((error: unknown) => {
    if (!(error instanceof NonFiniteError)) throw error;
    throw new Error(
      `${model.name} gives a loss that is not a number, so its weights are damaged; download or train it again.`,
    );
  });
}

const KeptReply = z.object({
  text: z.string(),
  tokens: z.number(),
  cutOff: z.boolean(),
  cost: z.object({ tokens: z.number().optional(), toolCalls: z.number().optional(), seconds: z.number() }).optional(),
});
const KeptScore = z.object({
  reward: z.number(),
  components: z.record(z.string(), z.number()),
  failure: z.string().optional(),
});

/** All samples of all rows, in order, with as many under way as the servers of the model and of its judges take. */
async function scoreSamples(input: EvalInput, questions: readonly Question[], context: JobContext) {
  const { request, model, reward, compute, folder } = input;
  const { samples: count, seed = 0, maxNewTokens, thinkingBudget, runs = 1 } = request;
  const { signal } = context;
  await using scorer = await openScorer(reward, compute, context);
  await using speaker = await openAnswerer(input, context);
  const keep = await openKeeper(folder, model);
  const temperature = request.temperature ?? (count > 1 && !speaker.thinks ? SEVERAL_SAMPLES_TEMPERATURE : undefined);
  const answering = Math.max(1, Math.floor(capacityOf([model], context) / runs));
  // Verdicts are waited for beside the next replies.
  const [turns, width] = [new Turns(answering), answering + scorer.width - 1];
  const tries = questions.flatMap((question, row) =>
    Array.from({ length: count }, (_, sample) => ({ question, row, sample })),
  );
  const progress = progressReporter(context, 'Answering', questions.length);
  let [done, answered] = [0, 0];
  progress(0);
  const scored = async ({ question, row, sample }: (typeof tries)[number]): Promise<ScoredReply> => {
    const { line, task, reference } = question;
    const options = { temperature, maxNewTokens, thinkingBudget, seed: (seed + line * count + sample) % 2 ** 31 };
    const { text, tokens, cutOff, cost } = await keep([row, question, options], KeptReply, () => {
      answered++;
      return turns.take([], () => speaker.answer(question, { ...options, signal }));
    });
    const attempt = { line, task, question: questionOf(question), reference, text, tokens, cutOff };
    const score = await keep(attempt, KeptScore, () => scorer.score(attempt, signal));
    progress(Math.floor(++done / count));
    return { output: text, ...score, cutOff, ...(cost && { cost }) };
  };
  const replies = await spread(tries, width, (one) =>
    scored(one).catch((cause: unknown) => {
      if (!(cause instanceof RefusedPrompt)) throw cause;
      if (!cause.isTooLong) throw new Error(`${request.data} line ${one.question.line}: ${cause.message}`, { cause });
      progress(Math.floor(++done / count));
      return cause;
    }),
  );
  if (answered < tries.length) {
    const message = `Of ${tries.length} replies, ${tries.length - answered} came from an earlier try that did not end.`;
    context.report({ kind: 'notice', message });
  }
  return replies;
}

function rowOf(question: Question, samples: ScoredReply[], { mode }: Scoring): ScoredRow {
  const { line, reference, messages } = question;
  return {
    line,
    prompt: mode ? questionOf(question) : (messages.at(-1)?.content ?? ''),
    reference,
    ...at(samples, 0),
    ...(samples.length > 1 && { ...meanScore(samples), samples }),
  };
}

/** A row that is too long for a server is left out, as it is for a model on this machine. */
function answeredRows(
  questions: readonly Question[],
  replies: readonly (ScoredReply | RefusedPrompt)[],
  { data, samples }: Scoring,
  context: JobContext,
) {
  const problems = new ProblemList(data);
  const rows = questions.flatMap((question, index) => {
    const own = replies.slice(index * samples, (index + 1) * samples);
    const refusal = own.find((reply) => reply instanceof RefusedPrompt);
    if (!refusal) return { question, replies: own.flatMap((reply) => (reply instanceof RefusedPrompt ? [] : reply)) };
    problems.add({ line: question.line, message: `it is too long for the server (${refusal.reason}). Shorten it.` });
    return [];
  });
  problems.conclude(rows.length, context);
  return rows;
}

/** The loss comes from our engine and the replies from llama.cpp, one loaded after the other. */
export async function evaluateModel(input: EvalInput, context: JobContext): Promise<Evaluation> {
  const { request, model, reward, compute } = input;
  const local = 'file' in model ? model : undefined;
  // A context that is read in parts need not fit the model, and has no one loss.
  const measured = request.mode ? undefined : local;
  const { questions, sequences } = await readQuestions(request, measured, compute, context);
  const bytes = (local ? await engineBytes(local.file) : 0) + (await judgeBytes(reward));
  await using _memory = bytes > 0 ? await claimMemory(`scoring ${model.name}`, bytes, context) : undefined;
  const losses = measured && (await measureLosses(measured, compute, sequences, context));
  const lossOver = (...span: readonly number[]): number | undefined =>
    losses ? sum(losses.slice(...span)) / sum(sequences.slice(...span).map(targetCount)) : undefined;
  const common = { loss: lossOver() ?? null, reward: request.reward };
  if (questions.length === 0) return { score: null, ...common, components: {}, cutOff: 0, rows: [] };

  const samples = await scoreSamples(input, questions, context);
  const rows = answeredRows(questions, samples, request, context).map(({ question, replies }) => ({
    ...rowOf(question, replies, request),
    loss: lossOver(...question.span),
  }));
  const failed = rows.filter(({ failure }) => failure);
  if (failed[0]) {
    const message = `The reward failed on ${counted(failed.length, 'row')}, first at line ${failed[0].line}: ${failed[0].failure}`;
    context.report({ kind: 'notice', message });
  }
  return {
    ...summarise(rows, rangeOf(reward.term), request.samples),
    ...common,
    reading: request.mode && summariseReading(rows),
    cost: meanCost(rows),
    rows,
  };
}
