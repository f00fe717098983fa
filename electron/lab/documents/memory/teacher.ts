// A model made of code, which knows the answer. It goes through the agent's own loop, and leaves a lesson at each call.
import type { Random } from '../../../../native/random.ts';
import type { ReaderSizes } from '../../chat/habits.ts';
import type { LanguageModel } from '../../chat/language-model.ts';
import type { Conversation } from '../../chat/messages.ts';
import { RULES } from '../../rewards/rules.ts';
import { estimateTokens, sentencesOf } from '../passages.ts';
import { askWithMemory, sectionsOf, UNREAD } from './agent.ts';
import { cueFor, namesIn, quotedIn, subjectOf } from './cue.ts';
import { nameMaker } from './facts.ts';
import { overlapWith } from './overlap.ts';
import { CHANGED, NOT_FOUND, SAME, saysNotFound, sectionPrompt, splitRequest, writeNotes } from './protocol.ts';

/**
 * How often it keeps a sentence of no use, though the lesson says not to. A model that had only seen clean memories
 * would take whatever it once noted for the answer.
 */
const SLIP_SHARE = 0.2;
/** The longest sentence that is kept in case it matters, as a share of the memory. */
const CANDIDATE_SHARE = 0.4;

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
  const quoted = quotedIn(problem);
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

const notesOf = (lines: readonly string[]): string =>
  `${CHANGED}\n${writeNotes({ memory: lines.join('\n'), plan: 'More on this' })}`;

const answered = ({ messages }: Conversation, content: string): Conversation => ({
  messages: [...messages, { role: 'assistant', content }],
});

/** Each call of a trajectory and its twins, with the replies to learn. Undefined if the text does not hold the answer. */
export async function teach(lesson: Lesson, random: Random): Promise<Conversation[] | undefined> {
  const { question, text, answer, sizes } = lesson;
  const { problem } = splitRequest(question);
  const sections = sectionsOf(text, sizes).map((section) => ({
    text: text.slice(section.start, section.end),
    sentences: sentencesOf(text, section).map(({ start, end }) => text.slice(start, end).replace(/\s+/g, ' ')),
  }));
  const evidence = findEvidence(
    sections.flatMap(({ sentences }) => sentences),
    problem,
    answer,
  );
  if (!evidence) return undefined;
  const [unseen, cue, overlap] = [new Map(evidence), cueFor(problem, [...evidence.keys()]), overlapWith(problem)];
  const room = sizes.memory / Math.max(1, unseen.size) - 1;
  const fits = (lines: readonly string[]): boolean => estimateTokens(lines.join('\n')) <= sizes.memory;
  const mayJoin = (lines: readonly string[], one: string): boolean =>
    estimateTokens(one) <= CANDIDATE_SHARE * sizes.memory && !lines.includes(one) && fits([...lines, one]);
  const needed: string[] = [];

  // A small model copies a short section well, but loses its place when it must find where a sentence begins.
  const keepsSections = 2 * sizes.section <= sizes.memory;
  const widened = (lines: readonly string[], section: string): readonly string[] =>
    keepsSections && fits([...kept, section]) ? [...kept, section] : lines;

  function keep(lines: readonly string[], one: string): readonly string[] {
    const part = unseen.get(one);
    if (part === undefined) return one.includes(cue) && mayJoin(lines, one) ? [...lines, one] : lines;
    const found = excerpt(one, part, room);
    unseen.delete(one);
    needed.push(found);
    return fits([...lines, found]) ? [...lines, found] : [...needed];
  }

  /**
   * The same call about other names: one that is not in the section, and one that is in another of its sentences. Only
   * the name tells them apart, so a small model learns from far fewer rows to look for it, and which sentence to copy.
   */
  function twinsOf({ text, sentences }: (typeof sections)[number], changed: boolean): Conversation[] {
    if (!namesIn(problem).includes(cue)) return [];
    const about = (name: string) => sectionPrompt(problem.replaceAll(cue, name), state, text, sizes);
    const named = sentences.filter((one) => {
      const name = subjectOf(one);
      const isOnlyHere = name !== undefined && `${state.memory}\n${text}`.split(name).length === 2;
      return isOnlyHere && !one.includes(cue) && mayJoin(kept, one) && (overlap(one) > 0 || sentences.length > 1);
    });
    const other = changed && keepsSections ? undefined : bestBy(named, overlap);
    const name = other && subjectOf(other);
    return [
      ...(changed ? [answered(about(nameMaker(false)(random)), SAME)] : []),
      ...(name ? [answered(about(name), notesOf(widened([...kept, other], text)))] : []),
    ];
  }

  const lessons: Conversation[] = [];
  let kept: readonly string[] = [];
  let state = UNREAD;

  function reply(prompt: Conversation): string {
    const section = sections[state.sections];
    if (!section) {
      lessons.push(answered(prompt, evidence?.size ? answer : NOT_FOUND));
      return answer;
    }
    const chosen = section.sentences.reduce(keep, kept);
    const changed = chosen !== kept;
    const lines = changed ? widened(chosen, section.text) : kept;
    const nearMiss = bestBy(
      section.sentences.filter((one) => mayJoin(kept, one)),
      overlap,
    );
    lessons.push(answered(prompt, changed ? notesOf(lines) : SAME), ...twinsOf(section, changed));
    const slips = !changed && nearMiss !== undefined && random() < SLIP_SHARE;
    kept = slips ? widened([...kept, nearMiss], section.text) : lines;
    return changed || slips ? notesOf(kept) : SAME;
  }

  const teacher: LanguageModel = {
    thinks: false,
    reply: (prompt) => Promise.resolve({ text: reply(prompt), cutOff: false, tokens: 0 }),
  };
  await askWithMemory(teacher, lesson, { onSection: (next) => (state = next) });
  return lessons;
}
