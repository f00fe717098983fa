import type { DataReport, Goal } from '../../electron/api/contract.ts';
import { count, listed } from '../shared/format.ts';

export const GOALS: Readonly<Record<Goal, { title: string; text: string; example: readonly [string, string] }>> = {
  categories: {
    title: 'Sort into categories',
    text: 'Route tickets, tag reviews, flag spam. Scored for each category.',
    example: ['I was charged twice', 'billing'],
  },
  fields: {
    title: 'Extract fields',
    text: 'Turn free text into a record. Scored for each field.',
    example: ['Two lamps to Leeds', '{"quantity": "2", …}'],
  },
  reward: {
    title: 'Learn from right answers',
    text: 'No worked solutions are needed: the model tries, and learns from a reward.',
    example: ['What is 17 + 25?', '42'],
  },
  replies: {
    title: 'Write replies',
    text: 'Answer in your voice. Judged side by side, without knowing which is which.',
    example: ['Do you fix punctures?', 'We do, usually while you…'],
  },
};

const MOST_NAMED = 30;
const FEW_EXAMPLES = 40;

/** Also tells the untuned model what is wanted, so that the comparison is fair. */
export function suggestInstruction(goal: Goal, { answers, examples }: DataReport): string {
  const [first] = examples;
  if (!first || 'text' in first || first.messages[0]?.role === 'system') return '';
  if (goal === 'categories') {
    const names = answers.commonest.map(({ text }) => text).sort();
    const choice = answers.distinct <= MOST_NAMED ? `: ${listed(names, 'disjunction')}` : '';
    return `Reply with the category of the text and nothing else${choice}.`;
  }
  return goal === 'fields' && answers.fields.length > 0
    ? `Extract ${listed(answers.fields)} from the text. Reply with one JSON object that has those keys.`
    : '';
}

/** Where the data does not suit the goal. */
export function doubtsAbout(goal: Goal, { answers, usable }: DataReport): string[] {
  const [commonest] = answers.commonest;
  const isSorting = goal === 'categories';
  return [
    usable > 0 &&
      usable < FEW_EXAMPLES &&
      `With so few examples it will be hard to tell whether the model improved. A hundred or more work better.`,
    isSorting &&
      answers.distinct > Math.max(10, usable / 3) &&
      `There are ${count(answers.distinct)} different answers, which does not look like categories. Check the Answer column, or choose “Write replies”.`,
    isSorting &&
      commonest !== undefined &&
      commonest.count > 0.9 * usable &&
      `Nearly every answer is “${commonest.text}”, so the model may learn to say nothing else. Add examples of the others.`,
    goal === 'fields' &&
      usable > 0 &&
      answers.fields.length === 0 &&
      'The answers hold no fields. Give each field a column or write the answers as JSON objects, or choose another goal.',
  ].filter((doubt) => doubt !== false);
}
