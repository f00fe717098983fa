import { readGguf } from '../../../native/ggml/gguf-reader.ts';
import { decodeAdapter } from '../../../native/model/adapter-gguf.ts';
import { architectureOf, isTrainable } from '../../../native/model/config.ts';
import { LiveAdapter } from '../../../native/model/live-adapter.ts';
import { Model } from '../../../native/model/model.ts';
import type { Sequence } from '../../../native/model/token-tree.ts';
import { at, sum } from '../../../native/numbers.ts';
import { BatchRunner } from '../../../native/train/batch-runner.ts';
import { scoringPlan } from '../../../native/train/plan.ts';
import { meanLoss, NonFiniteError } from '../../../native/train/trainer.ts';
import { ChatFormat } from '../chat/chat-format.ts';
import type { Habits } from '../chat/habits.ts';
import type { LanguageModel } from '../chat/language-model.ts';
import { LlamaEngine } from '../chat/llama-engine.ts';
import { splitReasoning, type Conversation } from '../chat/messages.ts';
import { Vocabulary } from '../chat/vocabulary.ts';
import { ExampleEncoder } from '../datasets/encode.ts';
import { ProblemList, readExamples } from '../datasets/read-examples.ts';
import type { Compute } from '../devices/compute.ts';
import { openDevice } from '../devices/device-tasks.ts';
import { progressReporter, type JobContext } from '../jobs/events.ts';
import type { ResolvedModel } from '../models/resolve.ts';
import { RULES } from '../rewards/rules.ts';
import type { EvalRequest, Evaluation, ScoredReply, ScoredRow } from './evaluate.ts';

interface EvalInput {
  readonly request: EvalRequest;
  readonly model: ResolvedModel;
  readonly compute: Compute;
  readonly habits: Habits;
}

interface Question extends Conversation {
  readonly line: number;
  readonly reference: string;
}

/** Greedy samples would all be the same. */
const SEVERAL_SAMPLES_TEMPERATURE = 0.7;

const mean = (values: readonly number[]): number => sum(values) / values.length;

async function readQuestions({ request, model, compute, habits }: EvalInput, context: JobContext) {
  await using vocabulary = await Vocabulary.open(model.file, compute);
  const encoder = new ExampleEncoder(vocabulary, habits);
  const problems = new ProblemList(request.data);
  const [questions, sequences]: [Question[], Sequence[]] = [[], []];
  let rows = 0;
  for await (const example of readExamples(request, problems, context.signal)) {
    const items = encoder.encode(example, problems);
    if (items.length === 0) continue;
    for (const item of items) sequences.push(...item.sequences);
    if ('messages' in example) {
      const last = at(example.messages, example.messages.length - 1);
      const asWritten = () =>
        vocabulary.decode(new ChatFormat(vocabulary, habits).lastTurn(example).reply.slice(0, -1));
      const reference = last.tool_calls ? splitReasoning(asWritten()).answer : last.content;
      questions.push({ ...example, messages: example.messages.slice(0, -1), reference });
    }
    if (++rows === request.limit) break;
  }
  problems.conclude(rows, context);
  return { questions, sequences };
}

async function measureLoss({ model, compute }: EvalInput, sequences: readonly Sequence[], context: JobContext) {
  const weights = await readGguf(model.file);
  if (!isTrainable(architectureOf(weights))) return null;
  context.report({ kind: 'progress', label: 'Measuring the loss' });
  using device = await openDevice(compute);
  const plan = scoringPlan(device.info.backend);
  using network = new Model(device, weights, plan);
  const adapter = model.adapterFile && decodeAdapter(device.ggml, await readGguf(model.adapterFile), weights);
  using live = adapter ? new LiveAdapter(device, adapter) : undefined;
  using runner = new BatchRunner(network, plan, live);
  return await meanLoss(runner, sequences, plan, context.signal).catch((error: unknown) => {
    if (!(error instanceof NonFiniteError)) throw error;
    throw new Error(
      `${model.name} gives a loss that is not a number, so its weights are damaged; download or train it again.`,
    );
  });
}

async function scoreRow(
  speaker: LanguageModel,
  question: Question,
  request: EvalRequest,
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

/** The loss comes from our engine and the replies from llama.cpp, one loaded after the other. */
export async function evaluateModel(input: EvalInput, context: JobContext): Promise<Evaluation> {
  const { request } = input;
  const { questions, sequences } = await readQuestions(input, context);
  const loss = await measureLoss(input, sequences, context);
  if (questions.length === 0) return { score: null, loss, reward: request.reward, cutOff: 0, rows: [] };

  await using engine = await LlamaEngine.open(input.model, input.compute);
  const speaker = engine.speaking(input.habits);
  const progress = progressReporter(context, 'Answering', questions.length);
  const rows: ScoredRow[] = [];
  for (const question of questions) {
    progress(rows.length);
    rows.push(await scoreRow(speaker, question, request, context.signal));
  }
  const cutOff = mean(rows.flatMap((row) => row.samples ?? [row]).map((reply) => Number(reply.cutOff)));
  return { score: mean(rows.map(({ reward }) => reward)), loss, reward: request.reward, cutOff, rows };
}
