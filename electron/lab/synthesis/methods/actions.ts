// AgentFounder's text for continued pre-training: what is known of an entity, plans, and reasoning. No tool is run.
import { z } from 'zod';
import { at } from '../../../../native/numbers.ts';
import { pick } from '../../../../native/random.ts';
import { factKey, statementOf, type Fact } from '../facts/fact.ts';
import { answersTo } from '../facts/puzzle.ts';
import { puzzleDraft } from '../facts/puzzle-wording.ts';
import { entityKey } from '../facts/values.ts';
import { bare, heldTerms, holds, tellingTerms } from '../phrases.ts';
import { fromEachPassage, type Draft, type Lead, type Method, type Start, type Studio } from '../studio.ts';
import { fenced, words, type Task } from '../voice.ts';
import { decisions } from './decisions.ts';
import { puzzleOf, walk } from './graph.ts';

const EXAMPLE = 'Where does the bridge that Ines Varga designed stand?';
const STEPS = ['Find which bridge Ines Varga designed.', 'Find where that bridge stands.'];
const steps = z.array(words(200)).min(1).max(5);

const PLAN: Task<{ steps: string[]; search: string }> = {
  name: 'plan',
  instruction: 'Break the question into steps, and give the first search. Do not answer it. Reply in JSON.',
  examples: [[fenced(EXAMPLE), { steps: STEPS, search: 'Ines Varga designed' }]],
  schema: z.object({ steps, search: words(120) }),
  tokens: 240,
};

const GUESS: Task<{ steps: string[]; guess: string }> = {
  name: 'guess',
  instruction: 'Break the question into steps, and guess the answer from what you know. Reply in JSON.',
  examples: [[fenced(EXAMPLE), { steps: STEPS, guess: 'Lisbon' }]],
  schema: z.object({ steps, guess: words(80) }),
  tokens: 240,
};

const correcting = (question: string, draft: readonly string[], guess: string, statements: readonly string[]): string =>
  fenced(`Question: ${question}\nDraft: ${draft.join(' ')} Perhaps ${guess}.\nFacts: ${statements.join(' ')}`);

const CORRECT: Task<{ reasoning: string; answer: string }> = {
  name: 'reasoning',
  instruction: 'Correct the draft with the facts. Reason in a few sentences, and give a short answer. Reply in JSON.',
  examples: [
    [
      correcting(EXAMPLE, STEPS, 'Lisbon', ['Ines Varga designed Orla Bridge.', 'Orla Bridge stands in Porto.']),
      { reasoning: 'Ines Varga designed Orla Bridge. That bridge stands in Porto.', answer: 'Porto' },
    ],
  ],
  schema: z.object({ reasoning: words(800), answer: words(120) }),
  tokens: 300,
};

const numbered = (lines: readonly string[]): string =>
  lines.map((line, index) => `${index + 1}. ${line.trim()}`).join('\n');

function memory({ passages }: Studio, name: string, facts: readonly Fact[]): Draft {
  const lines = facts.map(
    (fact) => `- ${statementOf(fact)}. (${at(passages.corpus.documents, fact.passage.document).name})`,
  );
  return {
    kind: 'memory',
    question: '',
    answer: '',
    text: `What is known of ${name}:\n${lines.join('\n')}`,
    quotations: facts,
  };
}

/** The first search must go for what the question names. One that names a later step has it from memory, or by luck. */
async function planning({ writer }: Studio, asked: Draft, anchor: string): Promise<Draft> {
  const plan = await writer.perform(PLAN, fenced(asked.question));
  if (!plan) return { ...asked, kind: 'planning', rejected: 'unwritten' };
  const text = `Question: ${asked.question}\nPlan:\n${numbered(plan.steps)}\nFirst action: search: ${plan.search.trim()}`;
  const isOnCourse =
    heldTerms(plan.search, tellingTerms(anchor)).length > 0 && !asked.hidden?.some((name) => holds(text, name));
  return { ...asked, kind: 'planning', text, rejected: isOnCourse ? undefined : 'off-course' };
}

async function reasoning({ writer, examiner }: Studio, asked: Draft, facts: readonly Fact[]): Promise<Draft> {
  const statements = facts.map((fact) => `${statementOf(fact)}.`);
  const draft = await writer.perform(GUESS, fenced(asked.question));
  const final =
    draft && (await writer.perform(CORRECT, correcting(asked.question, draft.steps, draft.guess, statements)));
  if (!draft || !final) return { ...asked, kind: 'reasoning', rejected: 'unwritten' };
  const text = `Question: ${asked.question}\nSteps:\n${numbered(draft.steps)}\nFacts: ${statements.join(' ')}\nReasoning: ${final.reasoning.trim()}\nAnswer: ${bare(final.answer)}`;
  return {
    ...asked,
    kind: 'reasoning',
    text,
    rejected: (await examiner.agrees(final.answer, asked)) ? undefined : 'disputed',
  };
}

async function leadsFrom(studio: Studio, { passage, random }: Start): Promise<Lead[]> {
  const own = await studio.facts.in([passage]);
  if (own.length === 0) return [];
  const first = pick(own, random);
  const known = await studio.facts.about(first.subject, passage.split);
  const leads: Lead[] =
    known.length > 1
      ? [{ key: entityKey(first.subject), write: () => Promise.resolve(memory(studio, first.subject, known)) }]
      : [];
  const path = await walk(studio, first, studio.request.hops, random);
  const puzzle = puzzleOf(path);
  if ((await answersTo(studio, puzzle))?.size !== 1) return leads;
  // Variety comes from differently styled questions on the same statements.
  const ask = (style: string): Promise<Draft> => puzzleDraft(studio, puzzle, style, true);
  const [key, anchor] = [[path.nodes[0], path.facts.map(factKey)], puzzle.shown.get(at(path.nodes, 0))?.text ?? ''];
  return [
    ...leads,
    { key: ['planning', key], write: async () => planning(studio, await ask('hypothetical'), anchor) },
    { key: ['reasoning', key], write: async () => reasoning(studio, await ask('multi-fact'), path.facts) },
  ];
}

/** Recorded runs take turns with the documents. They have no source to be split by, and all go to training. */
export const actions: Method = async function* (studio, split) {
  const { runs } = studio.request;
  const recorded = runs !== undefined && split === 'train' ? decisions(studio, runs) : undefined;
  for await (const lead of fromEachPassage(leadsFrom)(studio, split)) {
    const next = await recorded?.next();
    if (next && !next.done) yield next.value;
    yield lead;
  }
  if (recorded) yield* recorded;
};
