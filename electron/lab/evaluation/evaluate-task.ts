import { readGguf } from '../../../native/ggml/gguf-reader.ts';
import { decodeAdapter } from '../../../native/model/adapter-gguf.ts';
import { LiveAdapter } from '../../../native/model/live-adapter.ts';
import { Model } from '../../../native/model/model.ts';
import { targetCount, type Sequence } from '../../../native/model/token-tree.ts';
import { at, sum } from '../../../native/numbers.ts';
import { BatchRunner } from '../../../native/train/batch-runner.ts';
import { scoringPlan } from '../../../native/train/plan.ts';
import { NonFiniteError, sequenceLosses } from '../../../native/train/trainer.ts';
import { ChatFormat } from '../chat/chat-format.ts';
import { engineBytes } from '../chat/engine-bytes.ts';
import type { LanguageModel } from '../chat/language-model.ts';
import { LlamaEngine } from '../chat/llama-engine.ts';
import { splitReasoning, type Conversation } from '../chat/messages.ts';
import { Vocabulary } from '../chat/vocabulary.ts';
import { ExampleEncoder } from '../datasets/encode.ts';
import { ProblemList, readExamples } from '../datasets/read-examples.ts';
import type { Compute } from '../devices/compute.ts';
import { openDevice } from '../devices/device-tasks.ts';
import { progressReporter, type JobContext } from '../jobs/events.ts';
import { claimMemory } from '../jobs/memory-budget.ts';
import type { ResolvedModel } from '../models/resolve.ts';
import { whyNotTrainable } from '../models/summary.ts';
import { RULES } from '../rewards/rules.ts';
import type { EvalRequest, Evaluation, ScoredReply, ScoredRow } from './evaluate.ts';
import { estimateShare, mean, passAt } from './statistics.ts';

interface EvalInput {
  readonly request: Omit<EvalRequest, 'model'>;
  readonly model: ResolvedModel;
  readonly compute: Compute;
}

interface Question extends Conversation {
  readonly line: number;
  readonly reference: string;
  /** Its place among all sequences. */
  readonly span: readonly [number, number];
}

/** Greedy samples would all be the same. */
const SEVERAL_SAMPLES_TEMPERATURE = 0.7;

async function readQuestions({ request, model, compute }: EvalInput, context: JobContext) {
  const { habits } = model;
  await using vocabulary = await Vocabulary.open(model.file, compute);
  const encoder = new ExampleEncoder(vocabulary, habits);
  const problems = new ProblemList(request.data);
  const [questions, sequences]: [Question[], Sequence[]] = [[], []];
  let rows = 0;
  for await (const example of readExamples(request, problems, context.signal)) {
    const items = encoder.encode(example, problems);
    if (items.length === 0) continue;
    const first = sequences.length;
    for (const item of items) sequences.push(...item.sequences);
    if ('messages' in example) {
      const last = at(example.messages, example.messages.length - 1);
      const asWritten = () =>
        vocabulary.decode(new ChatFormat(vocabulary, habits).lastTurn(example).reply.slice(0, -1));
      const reference = last.tool_calls ? splitReasoning(asWritten()).answer : last.content;
      questions.push({
        ...example,
        messages: example.messages.slice(0, -1),
        reference,
        span: [first, sequences.length],
      });
    }
    if (++rows === request.limit) break;
  }
  problems.conclude(rows, context);
  return { questions, sequences };
}

async function measureLosses({ model, compute }: EvalInput, sequences: readonly Sequence[], context: JobContext) {
  const weights = await readGguf(model.file);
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
  speaker: LanguageModel,
  question: Question,
  request: EvalInput['request'],
  signal: AbortSignal,
): Promise<ScoredRow> {
  const { samples: count, seed = 0, maxNewTokens, thinkingBudget } = request;
  const temperature = request.temperature ?? (count > 1 && !speaker.thinks ? SEVERAL_SAMPLES_TEMPERATURE : undefined);
  const samples: ScoredReply[] = [];
  for (let sample = 0; sample < count; sample++) {
    const options = {
      temperature,
      maxNewTokens,
      thinkingBudget,
      signal,
      seed: (seed + question.line * count + sample) % 2 ** 31,
    };
    const { text, cutOff } = await speaker.reply(question, options);
    samples.push({ output: text, reward: RULES[request.reward](text, question.reference), cutOff });
  }
  const { line, reference, messages } = question;
  return {
    line,
    prompt: messages.at(-1)?.content ?? '',
    reference,
    ...at(samples, 0),
    ...(count > 1 && { reward: mean(samples.map(({ reward }) => reward)), samples }),
  };
}

/** For 1, 2, 4, ... of the samples, and for all. */
function passRates(rows: readonly ScoredRow[], samples: number): Evaluation['passAt'] {
  if (samples === 1) return undefined;
  const doublings = Array.from({ length: Math.ceil(Math.log2(samples)) }, (_, power) => 2 ** power);
  const rights = rows.map((row) => row.samples?.filter(({ reward }) => reward === 1).length ?? 0);
  return [...doublings, samples].map((k) => ({ k, score: mean(rights.map((right) => passAt(k, samples, right))) }));
}

/** The loss comes from our engine and the replies from llama.cpp, one loaded after the other. */
export async function evaluateModel(input: EvalInput, context: JobContext): Promise<Evaluation> {
  const { request, model, compute } = input;
  const { questions, sequences } = await readQuestions(input, context);
  await using _memory = await claimMemory(`scoring ${model.name}`, await engineBytes(model.file), context);
  const losses = await measureLosses(input, sequences, context);
  const lossOver = (...span: readonly number[]): number | undefined =>
    losses ? sum(losses.slice(...span)) / sum(sequences.slice(...span).map(targetCount)) : undefined;
  const common = { loss: lossOver() ?? null, reward: request.reward };
  if (questions.length === 0) return { score: null, ...common, cutOff: 0, rows: [] };

  await using engine = await LlamaEngine.open(model, compute, context);
  const speaker = engine.speaking(model.habits);
  const progress = progressReporter(context, 'Answering', questions.length);
  const rows: ScoredRow[] = [];
  for (const question of questions) {
    progress(rows.length);
    rows.push({ ...(await scoreRow(speaker, question, request, context.signal)), loss: lossOver(...question.span) });
  }
  const cutOff = mean(rows.flatMap((row) => row.samples ?? [row]).map((reply) => Number(reply.cutOff)));
  const { value: score, ...interval } = estimateShare(rows.map(({ reward }) => reward));
  return { score, interval, passAt: passRates(rows, request.samples), ...common, cutOff, rows };
}
