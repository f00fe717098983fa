// All that the ways of reading say to a model, but for the memory agent.
import type { Conversation, Message } from '../../chat/messages.ts';
import { withoutMarks } from './marks.ts';
import type { Exchange } from './reader.ts';
import type { AskRequest } from './request.ts';

const user = (content: string): Message => ({ role: 'user', content });

/** Query likelihood (arXiv 2204.07496): it needs no obedience from the model, and sees through rewording. */
export const questionAbout = (text: string, question: string): Exchange => ({
  messages: [user(`${text}\n\nWrite a question about this text.`)],
  reply: question,
});

export const NOT_STATED = 'Not stated';

const textAndQuestion = (text: string, question: string): string => `Text: ${text}\nQuestion: ${question}`;

const EXAMPLES = [
  ['Rex fled from the kennel.', 'Which dog escaped?', 'Rex'],
  ['Fido barked but did not escape.', 'Which dog escaped?', NOT_STATED],
  ['The library closes at six.', 'When does the museum open?', NOT_STATED],
  ['Visitors are admitted from nine.', 'When does the museum open?', 'nine'],
  ['Tabby the cat escaped.', 'Which dog escaped?', NOT_STATED],
  ['The last train left Leeds at noon.', 'Where did the train start?', 'Leeds'],
] as const;

function withExamples(instruction: string, examples: readonly (readonly [string, string, string])[]) {
  const turns = examples.flatMap(([text, question, reply]): Message[] => [
    user(textAndQuestion(text, question)),
    { role: 'assistant', content: reply },
  ]);
  return (text: string, question: string): Conversation => ({
    messages: [{ role: 'system', content: instruction }, ...turns, user(textAndQuestion(text, question))],
  });
}

const COPY = 'Answer with words copied from the text.';

const mayRefuse = withExamples(`${COPY} If the text does not answer the question, say "${NOT_STATED}".`, EXAMPLES);

export const refusalOf = (text: string, question: string): Exchange => ({
  ...mayRefuse(text, question),
  reply: NOT_STATED,
});

/** For a text that is known to hold the answer. */
export const extraction = withExamples(COPY, [
  ...EXAMPLES.filter(([, , reply]) => reply !== NOT_STATED),
  ['In May the jury gave its prize to Blue Harbour.', 'Which films won a prize?', 'Blue Harbour'],
  ['The tenant shall pay a deposit of $900 on signing.', 'What is the deposit?', '$900'],
]);

/** For a model that gives no likelihoods. Small ones can copy a sentence, and cannot give its number. */
export const choiceFrom = withExamples(
  'Copy all the sentences of the text that answer the question, or a part of it, as {"sentences": [...]}. If none does, the list is empty.',
  [
    [
      'It rained. Rex fled from the kennel. Fido stayed.',
      'Which dog escaped?',
      '{"sentences": ["Rex fled from the kennel."]}',
    ],
    ['The library closes at six. Dogs must wait.', 'When does the museum open?', '{"sentences": []}'],
  ],
);

/** Of a long conversation, only these last turns are shown to the model. */
const KEPT_TURNS = 4;

const earlierTurns = (history: AskRequest['history']): Message[] =>
  history
    .slice(-KEPT_TURNS)
    .flatMap(({ question, answer }): Message[] => [
      user(question),
      { role: 'assistant', content: withoutMarks(answer).slice(0, 1000) },
    ]);

const fromText = (question: string, mayDecline: boolean): string =>
  `Answer from the text above${mayDecline ? `, or say "${NOT_STATED}" if it does not tell` : ''}: ${question}`;

export const fromEvidence = (evidence: string, { question, history }: AskRequest): Conversation => ({
  messages: [...earlierTurns(history), user(`${evidence}\n\n${fromText(question, false)}`)],
});

/** The text comes first in every turn of a conversation, so that the model's state after it can be kept. */
export function fromWhole(text: string, { question, history }: AskRequest, mayDecline: boolean): Conversation {
  const [first, ...rest] = [...earlierTurns(history), user(fromText(question, mayDecline))];
  return { messages: [user(`${text}\n\n${first.content}`), ...rest] };
}

export const summaryOf = (text: string, about?: string): Conversation => ({
  messages: [
    user(`${text}\n\nSummarise the text above in three sentences${about ? `, for this request: ${about}` : '.'}`),
  ],
});
