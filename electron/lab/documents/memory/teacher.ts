// A model made of code, which knows the answer. It goes through the agent's own loop, and leaves a lesson at each call.
import type { Random } from '../../../../native/random.ts';
import type { ReaderSizes } from '../../chat/habits.ts';
import type { LanguageModel } from '../../chat/language-model.ts';
import type { Conversation } from '../../chat/messages.ts';
import { RULES } from '../../rewards/rules.ts';
import { estimateTokens, sentencesOf } from '../passages.ts';
import { askWithMemory, sectionsOf, UNREAD } from './agent.ts';
import { overlapWith, wordsOf } from './overlap.ts';
import { NOT_FOUND, SAME, saysNotFound, splitRequest, writeNotes } from './protocol.ts';

/**
 * How often it keeps a sentence of no use, though the lesson says not to. A model that had only seen clean memories
 * would take whatever it once noted for the answer.
 */
const SLIP_SHARE = 0.1;
/** The longest sentence that is kept in case it matters, as a share of the memory. */
const CANDIDATE_SHARE = 0.3;
const PLAN_WORDS = 2;

export interface Lesson {
  readonly question: string;
  readonly text: string;
  readonly answer: string;
  readonly sizes: ReaderSizes;
}

const bestBy = (texts: readonly string[], score: (text: string) => number): string | undefined =>
  texts.map((text) => ({ text, score: score(text) })).sort((a, b) => b.score - a.score)[0]?.text;

/** The sentence that holds the answer and is most like the question, or one for each item of a list; with what it holds. */
function findEvidence(sentences: readonly string[], problem: string, answer: string): Map<string, string> | undefined {
  const evidence = new Map<string, string>();
  if (saysNotFound(answer)) return evidence;
  const quoted = /"(.+?)(?: \.\.\.)?"/.exec(problem)?.[1];
  const overlap = overlapWith(problem);
  const find = (part: string): boolean => {
    const holding = sentences.filter((sentence) => RULES.contains(sentence, part));
    const quoting = holding.filter((sentence) => quoted && sentence.includes(quoted));
    const best = bestBy(quoting.length > 0 ? quoting : holding, overlap);
    if (best) evidence.set(best, part);
    return best !== undefined;
  };
  return find(answer) || answer.split(/[,;] (?:and )?| and |\n/).every(find) ? evidence : undefined;
}

/** Names what the problem is about: its names, or failing those its last words. */
function planFor(problem: string): string {
  const words = wordsOf(problem.replace(/['’]s\b/g, ''));
  const names = words.slice(1).filter((word) => /^\p{Lu}/u.test(word));
  return `More on ${(names.length > 0 ? names : words).slice(-PLAN_WORDS).join(' ')}.`;
}

/** Of a sentence that is too long to keep, the words around the answer. */
function excerpt(sentence: string, answer: string, tokens: number): string {
  const place = Math.max(0, sentence.toLowerCase().indexOf(answer.toLowerCase()));
  let [start, end] = [0, sentence.length];
  while (estimateTokens(sentence, { start, end }) > tokens) {
    if (place - start > end - place - answer.length) start++;
    else end--;
  }
  const cut = sentence.slice(start, end);
  const whole = cut.replace(start > 0 ? /^\S*\s/ : /^/, '').replace(end < sentence.length ? /\s\S*$/ : /$/, '');
  return whole.toLowerCase().includes(answer.toLowerCase()) ? whole : cut;
}

/** Each call of a trajectory, with the reply to learn. Undefined if the text does not hold the answer. */
export async function teach(lesson: Lesson, random: Random): Promise<Conversation[] | undefined> {
  const { question, text, answer, sizes } = lesson;
  const { problem } = splitRequest(question);
  const sections = sectionsOf(text, sizes).map((section) =>
    sentencesOf(text, section).map(({ start, end }) => text.slice(start, end).replace(/\s+/g, ' ')),
  );
  const evidence = findEvidence(sections.flat(), problem, answer);
  if (!evidence) return undefined;
  const [unseen, overlap, plan] = [new Map(evidence), overlapWith(problem), planFor(problem)];
  const room = sizes.memory / Math.max(1, unseen.size) - 1;
  const fits = (lines: readonly string[]): boolean => estimateTokens(lines.join('\n')) <= sizes.memory;
  const notesOf = (lines: readonly string[]): string => writeNotes({ memory: lines.join('\n'), plan });
  const needed: string[] = [];
  let kept: string[] = [];

  // Near misses are kept too, and the last call tells them apart. Where a note is rare, a small model learns to take none.
  function read(sentences: readonly string[]): { right: string; said: string } {
    const isShort = (one: string): boolean => estimateTokens(one) <= CANDIDATE_SHARE * sizes.memory;
    const before = kept;
    for (const one of sentences) {
      const part = unseen.get(one);
      if (part !== undefined) {
        const found = excerpt(one, part, room);
        unseen.delete(one);
        needed.push(found);
        kept = fits([...kept, found]) ? [...kept, found] : [...needed];
      } else if (overlap(one) > 0 && isShort(one) && !kept.includes(one) && fits([...kept, one])) kept = [...kept, one];
    }
    if (kept !== before) return { right: notesOf(kept), said: notesOf(kept) };
    const wrong = sentences.find((one) => isShort(one) && fits([...kept, one]));
    if (wrong === undefined || random() >= SLIP_SHARE) return { right: SAME, said: SAME };
    kept = [...kept, wrong];
    return { right: SAME, said: notesOf(kept) };
  }

  const lessons: Conversation[] = [];
  let state = UNREAD;
  const teacher: LanguageModel = {
    thinks: false,
    reply({ messages }) {
      const [sentences, last] = [sections[state.sections], evidence.size > 0 ? answer : NOT_FOUND];
      const { right, said } = sentences ? read(sentences) : { right: last, said: last };
      lessons.push({ messages: [...messages, { role: 'assistant', content: right }] });
      return Promise.resolve({ text: said, cutOff: false, tokens: 0 });
    },
  };
  await askWithMemory(teacher, lesson, { onSection: (next) => (state = next) });
  return lessons;
}
