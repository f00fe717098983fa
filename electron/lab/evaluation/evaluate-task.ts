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
import { ServerModel } from '../chat/server-model.ts';
import type { Compute } from '../devices/compute.ts';
import { openDevice } from '../devices/device-tasks.ts';
import { progressReporter, type JobContext } from '../jobs/events.ts';
import { claimMemory } from '../jobs/memory-budget.ts';
import type { ResolvedModel, Speaker } from '../models/resolve.ts';
import { whyNotTrainable } from '../models/summary.ts';
import { questionOf } from '../rewards/attempt.ts';
import { openScorer, type Scorer } from '../rewards/scorer.ts';
import { judgeBytes, type SettledReward } from '../rewards/settle.ts';
import { rangeOf } from '../rewards/terms.ts';
import { counted } from '../wording.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { Evaluation, ScoredReply, ScoredRow, Scoring } from './evaluate.ts';
import { readQuestions, type Question } from './questions.ts';
import type { Answerer } from './reading.ts';
import { meanCost, meanScore, summarise, summariseReading } from './summary.ts';

interface EvalInput {
  readonly workspace: Workspace;
  readonly request: Scoring;
  readonly model: Speaker;
  readonly reward: SettledReward;
  readonly compute: Compute;
}

async function openAnswerer({ workspace, request, model, compute }: EvalInput, context: JobContext): Promise<Answerer> {
  const replying = (speaker: LanguageModel, close: () => Promise<void>): Answerer => ({
    thinks: speaker.thinks,
    answer: (question, options) => speaker.reply(question, options),
    [Symbol.asyncDispose]: close,
  });
  if (request.mode) return (await import('./reading.ts')).openReading(workspace, model, request, compute, context);
  if ('url' in model) return replying(new ServerModel(model, model.habits), () => Promise.resolve());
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

async function scoreRow(
  speaker: Answerer,
  scorer: Scorer,
  question: Question,
  request: EvalInput['request'],
  signal: AbortSignal,
): Promise<ScoredRow> {
  const { samples: count, seed = 0, maxNewTokens, thinkingBudget } = request;
  const temperature = request.temperature ?? (count > 1 && !speaker.thinks ? SEVERAL_SAMPLES_TEMPERATURE : undefined);
  const { line, task, reference, messages } = question;
  const samples: ScoredReply[] = [];
  for (let sample = 0; sample < count; sample++) {
    const options = {
      temperature,
      maxNewTokens,
      thinkingBudget,
      signal,
      seed: (seed + line * count + sample) % 2 ** 31,
    };
    const { text, tokens, cutOff, cost } = await speaker.answer(question, options);
    const attempt = { line, task, question: questionOf(question), reference, text, tokens, cutOff };
    samples.push({ output: text, ...(await scorer.score(attempt, signal)), cutOff, ...(cost && { cost }) });
  }
  return {
    line,
    prompt: request.mode ? questionOf(question) : (messages.at(-1)?.content ?? ''),
    reference,
    ...at(samples, 0),
    ...(count > 1 && { ...meanScore(samples), samples }),
  };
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

  await using scorer = await openScorer(reward, compute, context);
  await using speaker = await openAnswerer(input, context);
  const progress = progressReporter(context, 'Answering', questions.length);
  const rows: ScoredRow[] = [];
  for (const question of questions) {
    progress(rows.length);
    const row = await scoreRow(speaker, scorer, question, request, context.signal);
    rows.push({ ...row, loss: lossOver(...question.span) });
  }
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
