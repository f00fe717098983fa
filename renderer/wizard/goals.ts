import type { DataReport, Goal } from '../../electron/api/contract.ts';
import { shapeOf, type AnswerShape } from '../rewards/suggestion.ts';
import { count, listed } from '../shared/format.ts';

export type WizardGoal = Goal | 'documents' | 'research';

/** The other goals start from documents. */
export const takesRows = (goal: WizardGoal): goal is Goal => goal !== 'documents' && goal !== 'research';

/** For rows that were written from documents, whose answers are a few words of the text. */
export const ANSWER_FROM_TEXT = 'Answer the question from the text. Reply with the answer and nothing else.';

export const GOALS: Readonly<Record<WizardGoal, { title: string; text: string; example: readonly [string, string] }>> =
  {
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
    replies: {
      title: 'Write replies',
      text: 'Answer in your voice. Judged side by side, without knowing which is which.',
      example: ['Do you fix punctures?', 'We do, usually while you…'],
    },
    reward: {
      title: 'Find right answers',
      text: 'It tries each question many times, and learns from the tries that score. No worked solutions needed.',
      example: ['How many seats are left?', '… so that leaves 14'],
    },
    documents: {
      title: 'I only have documents',
      text: 'A model writes questions about them, and yours learns to answer from the text. Scored on sources that it never saw.',
      example: ['How long is the notice period?', 'Three months'],
    },
    research: {
      title: 'Teach a model to research my documents',
      text: 'For questions where one look-up leads to the next. It needs only the documents, and no examples.',
      example: ['Who insures the firm that cleans our offices?', 'Two searches later: Norvik Mutual'],
    },
  };

const MOST_NAMED = 30;
const FEW_EXAMPLES = 40;

/** Each asks for what the suggested reward looks for. */
const ASKED_FOR: Readonly<Record<Exclude<AnswerShape, 'json'>, string>> = {
  number: 'Work it out, and end your reply with the number.',
  letter: 'Reply with the letter of the right choice.',
  word: 'Reply with the answer and nothing else.',
  phrase: 'Answer in a few words.',
  text: '',
};

/** Also tells the untuned model what is wanted, so that the comparison is fair. */
export function suggestInstruction(goal: Goal, { answers, examples, usable }: DataReport): string {
  const [first] = examples;
  if (!first || 'text' in first || first.messages[0]?.role === 'system') return '';
  const names = answers.commonest.map(({ text }) => text).sort();
  const choice = answers.distinct <= MOST_NAMED ? `: ${listed(names, 'disjunction')}` : '';
  if (goal === 'categories') return `Reply with the category of the text and nothing else${choice}.`;
  if (goal === 'reward') {
    const shape = shapeOf(answers);
    if (shape === 'json') return `Reply with one JSON object that has the keys ${listed(answers.fields)}.`;
    // A model cannot come upon the name of a category by chance.
    const isSorting = shape === 'word' && answers.distinct <= usable / 3;
    return isSorting ? `Reply with the answer and nothing else${choice}.` : ASKED_FOR[shape];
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
    (isSorting || goal === 'reward') &&
      commonest !== undefined &&
      commonest.count > 0.9 * usable &&
      `Nearly every answer is “${commonest.text}”, so the model may learn to say nothing else. Add examples of the others.`,
    goal === 'fields' &&
      usable > 0 &&
      answers.fields.length === 0 &&
      'The answers hold no fields. Give each field a column or write the answers as JSON objects, or choose another goal.',
  ].filter((doubt) => doubt !== false);
}
