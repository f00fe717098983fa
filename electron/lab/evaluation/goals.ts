// How a run is judged on its held-out rows, for each thing that a user may want of it.
import { z } from 'zod';
import { RULES } from '../rewards/rules.ts';
import { counted } from '../wording.ts';
import {
  compareRows,
  estimateMean,
  estimateReward,
  estimateShare,
  mean,
  type Difference,
  type Estimate,
} from './statistics.ts';

export const Goal = z.enum(['categories', 'fields', 'replies', 'reward']);
export type Goal = z.infer<typeof Goal>;

const Attempt = z.object({
  output: z.string(),
  cutOff: z.boolean(),
  loss: z.number().optional(),
  reward: z.number().optional(),
});

/** A held-out row, answered by both models under one instruction. */
export const Trial = z.object({
  line: z.number(),
  prompt: z.string(),
  reference: z.string(),
  base: Attempt,
  tuned: Attempt,
});
export type Trial = z.infer<typeof Trial>;

type Side = 'base' | 'tuned';
type Both<Value> = Readonly<Record<Side, Value>>;

const forBoth = <Value>(of: (side: Side) => Value): Both<Value> => ({ base: of('base'), tuned: of('tuned') });

export interface Judgement {
  /** Higher is better, except for the loss. */
  readonly measure: 'accuracy' | 'fields right' | 'loss' | 'reward';
  readonly scores: Both<Estimate>;
  readonly difference: Difference;
  /** For each category or field. */
  readonly parts: (Both<Estimate> & { readonly name: string; readonly rows: number })[];
  /** What always giving the commonest answer scores, and the tuned model against that. */
  readonly guessing?: { readonly answer: string; readonly score: Estimate; readonly difference: Difference };
  /** The share of replies that met the limit on tokens. */
  readonly cutOff: Both<number>;
  /** Each row's score. */
  readonly rows: (Trial & { readonly scores: Both<number> })[];
}

/** A hundredth more or less probable a token: nobody would notice, however steadily it goes one way. */
const LOSS_TIE = 0.01;

const isSame = (a: string, b: string): boolean => RULES.exact(a, b) === 1;

/** An untuned model answers in sentences, so a reply that names one category and no other counts as choosing it. */
export function namesCategory(output: string, reference: string, categories: readonly string[]): boolean {
  if (isSame(output, reference)) return true;
  const named = categories.filter((category) => RULES.contains(output, category));
  // "not spam" holds "spam".
  const longest = named.filter((one) => !named.some((other) => !isSame(one, other) && RULES.contains(other, one)));
  return longest.length > 0 && longest.every((category) => isSame(category, reference));
}

/** The JSON object in a reply, whatever stands around it. */
export function fieldsIn(reply: string): Map<string, string> {
  try {
    const json = reply.slice(reply.indexOf('{'), reply.lastIndexOf('}') + 1);
    const entries = Object.entries(z.record(z.string(), z.json()).parse(JSON.parse(json)));
    const asText = (value: unknown): string => (typeof value === 'string' ? value : JSON.stringify(value));
    return new Map(entries.map(([name, value]) => [name, value === null ? '' : asText(value)]));
  } catch {
    return new Map();
  }
}

function isFieldRight({ reference, ...answers }: Trial, side: Side, field: string): number {
  const given = new Map([...fieldsIn(answers[side].output)].map(([name, value]) => [name.toLowerCase(), value]));
  return Number(given.size > 0 && isSame(given.get(field.toLowerCase()) ?? '', fieldsIn(reference).get(field) ?? ''));
}

function partOf(name: string, trials: readonly Trial[], score: (trial: Trial, side: Side) => number) {
  return { name, rows: trials.length, ...forBoth((side) => estimateShare(trials.map((trial) => score(trial, side)))) };
}

function summarise(
  trials: readonly Trial[],
  measure: Judgement['measure'],
  score: (trial: Trial, side: Side) => number,
) {
  const rows = trials.map((trial) => ({ ...trial, scores: forBoth((side) => score(trial, side)) }));
  const all = forBoth((side) => rows.map(({ scores }) => scores[side]));
  const isLoss = measure === 'loss';
  return {
    measure,
    scores: forBoth((side) => (isLoss ? estimateMean : estimateReward)(all[side])),
    difference: isLoss ? compareRows(all.tuned, all.base, LOSS_TIE) : compareRows(all.base, all.tuned),
    cutOff: forBoth((side) => mean(trials.map((trial) => Number(trial[side].cutOff)))),
    parts: [],
    rows,
  };
}

/** `trained` is the training rows' categories. */
function judgeCategories(trials: readonly Trial[], trained: readonly string[]): Judgement {
  const references = [...new Set(trials.map(({ reference }) => reference))].sort();
  const present = references.filter((one, index) => references.findIndex((other) => isSame(one, other)) === index);
  const categories = [...new Set([...trained, ...present])];
  const score = (trial: Trial, side: Side) => Number(namesCategory(trial[side].output, trial.reference, categories));
  const summary = summarise(trials, 'accuracy', score);
  const rowsOf = (name: string) => trials.filter(({ reference }) => isSame(name, reference));
  // The best that any one answer can do on these rows.
  const [answer = ''] = present.toSorted((a, b) => rowsOf(b).length - rowsOf(a).length);
  const guessed = trials.map(({ reference }) => Number(isSame(answer, reference)));
  const tuned = summary.rows.map(({ scores }) => scores.tuned);
  return {
    ...summary,
    parts: present.map((name) => partOf(name, rowsOf(name), score)),
    guessing: { answer, score: estimateShare(guessed), difference: compareRows(guessed, tuned) },
  };
}

function judgeFields(trials: readonly Trial[]): Judgement {
  const fieldsOf = ({ reference }: Trial): string[] => [...fieldsIn(reference).keys()];
  const score = (trial: Trial, side: Side): number =>
    fieldsOf(trial).length > 0
      ? mean(fieldsOf(trial).map((field) => isFieldRight(trial, side, field)))
      : RULES.exact(trial[side].output, trial.reference);
  const parts = [...new Set(trials.flatMap(fieldsOf))].map((field) =>
    partOf(
      field,
      trials.filter((trial) => fieldsOf(trial).includes(field)),
      (trial, side) => isFieldRight(trial, side, field),
    ),
  );
  return { ...summarise(trials, 'fields right', score), parts };
}

export function judge(goal: Goal, trials: readonly Trial[], trainedCategories: readonly string[]): Judgement {
  if (goal === 'categories') return judgeCategories(trials, trainedCategories);
  if (goal === 'reward') return summarise(trials, 'reward', (trial, side) => trial[side].reward ?? 0);
  return goal === 'fields' ? judgeFields(trials) : summarise(trials, 'loss', (trial, side) => trial[side].loss ?? 0);
}

export interface Conclusion {
  readonly improved: boolean;
  readonly headline: string;
  readonly detail: string;
}

export function conclude({ difference, guessing, rows }: Judgement): Conclusion {
  const { verdict, betterRows, worseRows } = difference;
  const outcome =
    betterRows + worseRows > 0
      ? `beat the base on ${betterRows} and lost on ${worseRows}`
      : 'scored the same as the base';
  const tally = `On ${counted(rows.length, 'row')} that it was not trained on, it ${outcome}.`;
  if (verdict === 'worse') {
    const detail = `${tally} Check the answers in the data, and train again with a lower learning rate.`;
    return { improved: false, headline: 'The tuned model is worse than its base', detail };
  }
  const remedy = 'More examples, longer training or a larger model may help.';
  if (verdict === 'unclear') {
    const detail = `${tally} ${betterRows + worseRows > 0 ? 'Chance could explain that. ' : ''}${remedy}`;
    return { improved: false, headline: 'The tuned model has not clearly improved', detail };
  }
  if (guessing && guessing.difference.verdict !== 'better') {
    const detail = `${tally} But it is not clearly better than always answering "${guessing.answer}". ${remedy}`;
    return { improved: false, headline: 'The tuned model does no better than guessing', detail };
  }
  return {
    improved: true,
    headline: 'The tuned model is better',
    detail: `${tally} Chance is unlikely to explain that.`,
  };
}
