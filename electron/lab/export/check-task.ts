import { Vocabulary } from '../chat/vocabulary.ts';
import type { Example } from '../datasets/example.ts';
import type { Compute } from '../devices/compute.ts';
import { progressReporter, type JobContext } from '../jobs/events.ts';
import type { ResolvedModel } from '../models/resolve.ts';
import { builtInRows, promptText, promptTokens, sampleRows } from './check-prompts.ts';
import { judge, type Comparison, type ExportCheck } from './drift.ts';
import { Probe } from './probe.ts';

/** These bound the check's time and memory, whatever the rows are like. */
const MOST_TOKENS = { answer: 48, prompt: 4096, allPrompts: 16_384 };

export interface CheckInput {
  readonly model: ResolvedModel;
  readonly exported: ResolvedModel;
  /** The run's copy of its data. */
  readonly rowsFile?: string;
  readonly compute: Compute;
  /** What to tell the user to do about drift. */
  readonly remedy: string;
}

interface Question {
  readonly row: Example;
  readonly prompt: number[];
}

async function chooseQuestions({ model, rowsFile, compute }: CheckInput) {
  await using vocabulary = await Vocabulary.open(model.file, compute, model.rope?.trainedLength);
  const longest = Math.min(MOST_TOKENS.prompt, vocabulary.contextLength - MOST_TOKENS.answer);
  const fitting = (rows: readonly Example[]): Question[] => {
    let total = 0;
    return rows.flatMap((row) => {
      const prompt = promptTokens(vocabulary, model.habits, row);
      const fits = prompt?.length && prompt.length <= longest && (total += prompt.length) <= MOST_TOKENS.allPrompts;
      return fits ? [{ row, prompt }] : [];
    });
  };
  const own = rowsFile ? fitting(await sampleRows(rowsFile)) : [];
  const questions = own.length > 0 ? own : fitting(builtInRows(vocabulary));
  if (questions.length === 0)
    throw new Error(`${model.name} takes none of the check's prompts; export it with --no-verify.`);
  return { questions, source: own.length > 0 ? 'run' : 'built-in' } as const;
}

const textOf = ({ vocabulary }: Probe, answer: readonly number[]): string =>
  vocabulary.decode(answer.filter((token) => !vocabulary.endsReply(token)));

/** Has the model and then its export answer the same rows, so that only one is in memory at a time. */
export async function checkExport(input: CheckInput, context: JobContext): Promise<ExportCheck> {
  const { model, exported, compute, remedy } = input;
  const { questions, source } = await chooseQuestions(input);
  const contextSize = Math.max(...questions.map(({ prompt }) => prompt.length)) + 2 * MOST_TOKENS.answer;
  const progress = progressReporter(context, 'Checking the export', 2 * questions.length);
  let done = 0;
  async function askEach<Item, Result>(
    asked: ResolvedModel,
    items: readonly Item[],
    ask: (probe: Probe, item: Item) => Promise<Result>,
  ): Promise<Result[]> {
    progress(done);
    await using probe = await Probe.open(asked, compute, contextSize, context);
    const results: Result[] = [];
    for (const item of items) {
      context.signal.throwIfAborted();
      results.push(await ask(probe, item));
      progress(++done);
    }
    return results;
  }

  const references = await askEach(model, questions, async (probe, { row, prompt }) => {
    const answer = await probe.answer(prompt, MOST_TOKENS.answer);
    return { row, answer, text: textOf(probe, answer), along: await probe.distributions(prompt, answer) };
  });
  const comparisons = await askEach(exported, references, async (probe, { row, answer, text, along }) => {
    // The export's own template and tokenizer make the prompt, so they are checked too.
    const prompt = promptTokens(probe.vocabulary, exported.habits, row);
    if (!prompt)
      throw new Error("The export's chat template refuses a row that the model's takes; export the adapter instead.");
    const got = textOf(probe, await probe.answer(prompt, MOST_TOKENS.answer));
    const distributions = await probe.distributions(prompt, answer);
    const tokens = along.map((expected, index) => ({ expected, got: distributions[index] ?? new Map() }));
    return { prompt: promptText(row), expected: text, got, tokens } satisfies Comparison;
  });
  return judge(comparisons, source, remedy);
}
