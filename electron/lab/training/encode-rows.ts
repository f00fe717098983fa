import { FormatError } from '../chat/chat-format.ts';
import type { Vocabulary } from '../chat/vocabulary.ts';
import { ExampleEncoder, type Item } from '../datasets/encode.ts';
import type { Example } from '../datasets/example.ts';
import { ProblemList } from '../datasets/read-examples.ts';
import type { JobContext } from '../jobs/events.ts';
import { counted, listed } from '../wording.ts';
import { agentOf } from './agents/agents.ts';
import { lessonEncoder } from './agents/lessons.ts';
import { splitItems } from './curriculum.ts';
import { storedRows } from './run-rows.ts';
import { runFile, type Run } from './run-store.ts';
import { askedLength } from './stage-settings.ts';

/** The run's rows as tokens, parted into training and validation. `enrich` adds what a method needs of each, or refuses it. */
export async function encodeRows<Row extends Item>(
  run: Run,
  vocabulary: Vocabulary,
  context: JobContext,
  enrich: (item: Item, example: Example) => Row,
): Promise<{ training: Row[]; validation: Row[] }> {
  const { recipe } = run.record;
  const notify = (message: string): void => context.report({ kind: 'notice', message });
  context.report({ kind: 'progress', label: 'Tokenising' });
  const encoder = new ExampleEncoder(vocabulary, {
    ...recipe,
    maxLength: askedLength(recipe) ?? recipe.maxLength,
    method: recipe.method === 'cpt' ? 'cpt' : 'sft',
  });
  const problems = new ProblemList(recipe.data);
  const agent = agentOf(recipe, run);
  const encode = agent ? lessonEncoder(agent, recipe, vocabulary) : (row: Example) => encoder.encode(row, problems);
  const items: Row[] = [];
  for await (const example of storedRows(runFile(run, 'rows'))) {
    context.signal.throwIfAborted();
    try {
      for (const item of await encode(example)) items.push(enrich(item, example));
    } catch (error) {
      if (!(error instanceof FormatError)) throw error;
      problems.add({ line: example.line, message: error.message });
    }
  }
  problems.conclude(items.length, context);
  const shortened = items.filter((item) => item.shortened).map(({ line }) => line);
  if (shortened.length > 0)
    notify(`The limit on length cuts off the end of ${counted(shortened.length, 'row')} (line ${listed(shortened)}).`);
  const split = splitItems(items, { validation: recipe.validation, seed: recipe.splitSeed ?? recipe.seed });
  if (recipe.validation && split.validation.length === 0)
    notify('There are too few different rows to hold any out for validation.');
  return split;
}
