// A run's own copy of its data: the rows that it trains on, and those that are held out to judge it.
import { createHash } from 'node:crypto';
import { promptDigest } from '../datasets/repeats.ts';
import { Example } from '../datasets/example.ts';
import { HabitSurvey } from '../datasets/habit-survey.ts';
import { heldOutSource } from '../datasets/held-out.ts';
import { ProblemList, readExamples, type DataSource } from '../datasets/read-examples.ts';
import { readLines } from '../datasets/text-stream.ts';
import { UsageError } from '../errors.ts';
import type { Goal } from '../evaluation/goals.ts';
import type { JobContext } from '../jobs/events.ts';
import { streamedJsonLines } from '../json.ts';
import { counted } from '../wording.ts';
import { writeAtomically } from '../workspace/files.ts';
import { withDefaults } from './defaults.ts';
import type { Recipe } from './recipe.ts';
import { runFile, type Run } from './run-store.ts';

const DEFAULT_SHARE = 0.2;
/** Both models answer every one of them, and replies are slow to write. */
const MOST_HELD_OUT: Readonly<Record<Goal, number>> = { categories: 300, fields: 100, replies: 40, reward: 200 };
const MOST_DRAWN = 5000;

type Place = Pick<Run, 'folder'>;

export async function* storedRows(file: string): AsyncGenerator<Example> {
  for await (const { text } of readLines(file, Infinity)) yield Example.parse(JSON.parse(text));
}

/** A seeded draw of conversations with different prompts, in one pass and whatever the file's order. */
async function draw(source: DataSource, most: number, seed: number, context: JobContext, skip?: Set<string>) {
  const problems = new ProblemList(source.data);
  let drawn: { ticket: string; example: Example }[] = [];
  const prune = (): void => {
    const byTicket = new Map(drawn.toReversed().map((entry) => [entry.ticket, entry]));
    drawn = [...byTicket.values()].sort((a, b) => (a.ticket < b.ticket ? -1 : 1)).slice(0, most);
  };
  let rows = 0;
  for await (const example of readExamples(source, problems, context.signal)) {
    rows++;
    if (!('messages' in example)) continue;
    const digest = promptDigest(example);
    skip?.add(digest);
    if (drawn.push({ ticket: createHash('sha1').update(`${seed} ${digest}`).digest('hex'), example }) > 4 * most)
      prune();
  }
  prune();
  return { examples: drawn.map(({ example }) => example), rows, problems };
}

/** The rows to judge by, and the prompts that must therefore not be trained on. */
async function holdOut(recipe: Recipe, context: JobContext): Promise<{ examples: Example[]; prompts: Set<string> }> {
  const { goal, holdOut: share } = recipe;
  const seed = recipe.splitSeed ?? withDefaults(recipe).seed;
  const heldOut = await heldOutSource(recipe);
  if (!goal && (heldOut ?? share) !== undefined)
    throw new UsageError('Held-out rows are scored for a goal; add --goal.');
  if (!goal) return { examples: [], prompts: new Set() };
  if (heldOut) {
    const prompts = new Set<string>();
    const { examples, problems } = await draw(heldOut, MOST_HELD_OUT[goal], seed, context, prompts);
    problems.conclude(examples.length, context);
    return { examples, prompts };
  }
  // The share is of the different prompts, so enough are drawn to tell whether it reaches the most.
  const [most, wanted] = [MOST_HELD_OUT[goal], share ?? DEFAULT_SHARE];
  const enough = Math.min(Math.ceil(most / wanted), MOST_DRAWN);
  const { examples: drawn, rows } = await draw(recipe, enough, seed, context);
  const pool = drawn.length < enough ? drawn.length : rows;
  const examples = drawn.slice(0, Math.min(most, pool - 1, Math.round(wanted * pool)));
  if (examples.length === 0 && rows > 0 && share !== 0)
    context.report({ kind: 'notice', message: 'There are too few different prompts to hold any out for the result.' });
  return { examples, prompts: new Set(examples.map(promptDigest)) };
}

export async function copyRows(recipe: Recipe, place: Place, context: JobContext) {
  context.report({ kind: 'progress', label: 'Reading the data' });
  const held = await holdOut(recipe, context);
  const [survey, problems] = [new HabitSurvey(), new ProblemList(recipe.data)];
  let leftOut = 0;
  async function* training(): AsyncGenerator<Example> {
    for await (const example of readExamples(recipe, problems, context.signal)) {
      if (held.prompts.size > 0 && held.prompts.has(promptDigest(example))) leftOut++;
      else {
        survey.add(example);
        yield example;
      }
    }
  }
  await writeAtomically(runFile(place, 'rows'), streamedJsonLines(training()));
  if (leftOut > 0 && survey.rows === 0)
    throw new Error(`Every prompt of ${recipe.data} is held out too; choose held-out rows that differ from it.`);
  problems.conclude(survey.rows, context);
  if ((recipe.heldOut ?? recipe.heldOutSheet) && leftOut > 0) {
    const message = `${counted(leftOut, 'row')} with a prompt that is held out too will not be trained on.`;
    context.report({ kind: 'notice', message });
  }
  const inOrder = held.examples.toSorted((a, b) => a.line - b.line);
  if (inOrder.length > 0) await writeAtomically(runFile(place, 'heldOut'), streamedJsonLines(inOrder));
  return { survey, heldOutRows: inOrder.length };
}
