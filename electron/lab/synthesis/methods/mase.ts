// QwenLong-L1.5's MASE: a proposer asks, a solver answers, a verifier compares, and what was solved is the history.
import { z } from 'zod';
import { at } from '../../../../native/numbers.ts';
import { pick, seededRandom, shuffled, type Random } from '../../../../native/random.ts';
import { wordsOf } from '../../rewards/rules.ts';
import { allOf } from '../budget.ts';
import type { Passage } from '../passages.ts';
import { bare, finderOf, namesIn } from '../phrases.ts';
import { closestSentence, quotationFor } from '../quoting.ts';
import { fromEachPassage, seedFrom, unwritten, type Draft, type Lead, type Start, type Studio } from '../studio.ts';
import { fenced, words, type Task } from '../voice.ts';
import { isProse, QUESTION } from './simple.ts';

/** SPELL's, but for the cluster, which is sized for a small model. */
const SIZES = { cluster: 4, seen: 2, history: 3, answerWords: 30, shortestQuote: 4 };

const TASKS = {
  fact: 'a question about a fact',
  comparison: 'a question that compares or connects two facts',
  numerical: 'a question whose answer is a number',
  viewpoint: 'a question about what someone holds, wants or intends',
};

const Proposal = z.object({ quote: words(400), question: words(300), answer: words(200) });

function proposing(text: string, wanted: string, history: readonly Pick<Draft, 'question' | 'answer'>[]): string {
  const solved = history.map(({ question, answer }) => `- ${JSON.stringify(question)} (${JSON.stringify(answer)})\n`);
  const harder = solved.length > 0 ? `These were solved:\n${solved.join('')}Make it harder, and different. ` : '';
  return `${fenced(text)}\n${harder}Write ${wanted}.`;
}

const EXAMPLE = 'The Orla Bridge was opened in 1931. Ines Varga designed it.\n\nVarga later led the Porto Academy.';

const PROPOSE: Task<z.infer<typeof Proposal>> = {
  name: 'proposal',
  instruction:
    'Copy the sentence of the text that matters most to your question, then write the question and its short answer. The question names its subject. Reply in JSON.',
  examples: [
    [
      proposing(EXAMPLE, TASKS.numerical, []),
      {
        quote: 'The Orla Bridge was opened in 1931.',
        question: 'In which year was the Orla Bridge opened?',
        answer: '1931',
      },
    ],
    [
      proposing(EXAMPLE, TASKS.comparison, [{ question: 'Who designed the Orla Bridge?', answer: 'Ines Varga' }]),
      {
        quote: 'Varga later led the Porto Academy.',
        question: 'What did the designer of the Orla Bridge later lead?',
        answer: 'the Porto Academy',
      },
    ],
  ],
  schema: Proposal,
  tokens: 240,
};

/** SPELL's reward of a proposer: 1 for a question that is solved half of the time. */
export const worthOf = (solved: number): number => Math.exp(-((solved - 0.5) ** 2) / (2 * (1 / 6) ** 2));

/** The passage, those that share its rarest names, and else its neighbours. */
function clusterOf({ passages }: Studio, passage: Passage): Passage[] {
  const sharing = namesIn(passages.text(passage))
    .map((name) => passages.mentioning(name))
    .sort((a, b) => a.length - b.length)
    .flatMap((mentions) => mentions.slice(0, SIZES.cluster));
  const near = passages.all.slice(passage.index, passage.index + SIZES.cluster);
  return [...new Set([passage, ...sharing, ...near])]
    .filter(({ split }) => split === passage.split)
    .slice(0, SIZES.cluster);
}

type Kind = keyof typeof TASKS;

async function turn(
  studio: Studio,
  cluster: readonly Passage[],
  kind: Kind,
  history: readonly Draft[],
  random: Random,
) {
  const { passages, writer, examiner, request } = studio;
  const behind = history.flatMap(({ quotations }) => quotations.map(({ passage }) => passage));
  const seen = [...new Set([...behind, ...shuffled(cluster, random).slice(0, SIZES.seen)])];
  const textOf = (some: readonly Passage[]): string => some.map((passage) => passages.shown(passage)).join('\n\n');
  const proposal = await writer.perform(PROPOSE, proposing(textOf(seen), TASKS[kind], history), seedFrom(random));
  const blank = { ...unwritten(kind, at(seen, 0)), alongside: cluster, details: { history: history.length } };
  if (!proposal) return blank;
  const [question, answer] = [proposal.question.trim(), bare(proposal.answer)];
  // Its options may follow the question.
  const asks = /[?？؟]/.test(question) || question.split('\n').some((line) => QUESTION.test(line.trim()));
  if (!asks || wordsOf(answer).length > SIZES.answerWords || answer === '0') return { ...blank, question, answer };
  // One model in all three roles can agree with its own mistake, so an answer that was worked out needs a quotation too.
  const isQuoted = wordsOf(proposal.quote).length >= SIZES.shortestQuote;
  const found =
    quotationFor(passages, seen, question, answer) ??
    (isQuoted && (await examiner.canVerify())
      ? closestSentence(passages, seen, question, finderOf(proposal.quote))
      : undefined);
  if (!found) return { ...blank, question, answer, rejected: 'unsupported' as const };
  const draft = { ...blank, question, answer, quotations: [found], rejected: undefined };
  const seeds = Array.from({ length: request.tries }, () => seedFrom(random));
  const verdicts = await allOf(seeds.map((seed) => examiner.solvesFrom(textOf(cluster), draft, seed)));
  const solved = verdicts.filter(Boolean).length / verdicts.length;
  const details = { ...blank.details, worth: Number(worthOf(solved).toFixed(3)) };
  return { ...draft, details, rejected: solved > 0 ? undefined : ('disputed' as const) };
}

function leadsFrom(studio: Studio, { passage, round, random }: Start): Lead[] {
  if (!isProse(studio.passages.text(passage))) return [];
  const [cluster, kind, seed] = [
    clusterOf(studio, passage),
    pick(Object.keys(TASKS) as Kind[], random),
    seedFrom(random),
  ];
  const drafts: Promise<Draft>[] = [];
  const draftAt = (place: number): Promise<Draft> =>
    (drafts[place] ??= allOf(Array.from({ length: place }, (_, earlier) => draftAt(earlier))).then((before) =>
      turn(
        studio,
        cluster,
        kind,
        before.filter(({ rejected }) => !rejected),
        seededRandom(seed, place),
      ),
    ));
  return Array.from({ length: SIZES.history + 1 }, (_, place) => ({
    key: [passage.index, round, place],
    write: () => draftAt(place),
  }));
}

export const mase = fromEachPassage(leadsFrom);
