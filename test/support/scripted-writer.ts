// A stand-in for a capable writer and checker, on the documents of `known-facts.ts`. It knows only what a prompt shows.
import { TRIAL } from '../../electron/lab/synthesis/checks/examiner.ts';
import { askingFor, factsIn, truthOf } from './known-facts.ts';
import { mockServer } from './mock-server.ts';

function askedOf(text, seed = 0) {
  const facts = factsIn(text);
  const fact = facts[seed % facts.length];
  return fact ? { question: askingFor(fact), answer: fact.object } : { question: 'What is it?', answer: 'nothing' };
}

const STEPS = ['Find what the first clue is about.', 'Follow it to the answer.'];

/** By the name of the task. */
const REPLIES = {
  facts: ({ text }) => ({
    facts: factsIn(text).map(({ subject, relation, object }) => ({ subject, relation, object })),
  }),
  question: ({ text, seed }) => askedOf(text, seed),
  proposal: ({ text, seed }) => ({ quote: 'None.', ...askedOf(text, seed) }),
  'two-pages'({ text }) {
    const facts = factsIn(text);
    const link = facts.find(({ object }) => facts.some(({ subject }) => subject === object));
    const last = facts.find(({ subject }) => subject === link?.object);
    return last
      ? {
          question: askingFor({ ...last, subject: `The one that ${link.subject} ${link.relation}` }),
          answer: last.object,
        }
      : askedOf(text);
  },
  wording: ({ text }) => ({ question: text }),
  kind: () => ({ noun: 'one' }),
  same: ({ input }) => ({
    verdict: TRIAL.some(([a, b, same]) => same && input.includes(a) && input.includes(b)) ? 'yes' : 'no',
  }),
  criterion: () => ({ verdict: 'yes' }),
  plan: ({ text }) => ({ steps: STEPS, search: text.split('.')[0] }),
  guess: () => ({ steps: STEPS, guess: 'Lisbon' }),
  reasoning({ text }) {
    const [question, facts] = [/^Question: (.*)/.exec(text)[1], text.split('Facts: ')[1]];
    return { reasoning: facts, answer: truthOf(question, factsIn(facts))[0] ?? 'unknown' };
  },
  alternative: ({ seed }) => ({ thought: 'Another search may do.', search: `attempt ${seed % 97}` }),
  answer: ({ text, question }) =>
    /^How many sections/.test(question) ? '2' : (truthOf(question, factsIn(text))[0] ?? 'unknown'),
  recall: () => 'unknown',
};

/** The task of a request that `synth` made, if it did. */
export function taskOf({ messages, response_format: format }) {
  const instruction = messages[0].role === 'system' ? messages[0].content : '';
  if (/Answer the question from the text, in a few/.test(instruction)) return 'answer';
  return /If you do not know, guess/.test(instruction) ? 'recall' : format?.json_schema.schema.title;
}

/** Nothing for a request that is not `synth`'s. `changes` has other replies for some tasks, or nothing to keep the usual one. */
export function writerReply(body, changes = {}) {
  const [task, input] = [taskOf(body), body.messages.at(-1).content];
  const text = [...input.matchAll(/<text>\n([^]*?)\n<\/text>/g)].map(([, inner]) => inner).join('\n');
  const call = { input, text, question: /Question: (.*)$/.exec(input)?.[1], seed: body.seed };
  const reply = changes[task]?.(call) ?? REPLIES[task]?.(call);
  return typeof reply === 'object' ? JSON.stringify(reply) : reply;
}

export const scriptedWriter = (changes = {}) => mockServer((body) => writerReply(body, changes) ?? 'Hello.');
