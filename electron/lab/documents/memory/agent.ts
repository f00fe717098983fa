// QwenLong-L1.5's memory agent (arXiv 2512.12967): a text of any length, read once in a fixed window. This one loop
// answers questions, writes the trajectories of SFT and samples those of reinforcement learning.
import { z } from 'zod';
import type { ReaderSizes } from '../../chat/habits.ts';
import type { LanguageModel, Reply, ReplyOptions } from '../../chat/language-model.ts';
import type { Range } from '../document.ts';
import { estimateTokens, passagesOf, sentencesOf } from '../passages.ts';
import { overlapWith } from './overlap.ts';
import { answerPrompt, NOT_FOUND, readNotes, saysNotFound, sectionPrompt, splitRequest } from './protocol.ts';

const count = z.number().int().min(0);

/** All that a read has gathered. It can go on from this, or answer at once. */
export const MemoryState = z.object({
  /** How many have been read. */
  sections: count,
  memory: z.string(),
  plan: z.string(),
  /** Sections to which both replies were malformed, so that nothing of them was kept. */
  malformed: count,
  /** Times that the memory was over its size. */
  trimmed: count,
});
export type MemoryState = z.infer<typeof MemoryState>;

export const UNREAD: MemoryState = { sections: 0, memory: '', plan: '', malformed: 0, trimmed: 0 };

/** For a model that brings no `Habits.reader`. With the reply, a call fits a window of 4,096 tokens. */
export const UNTRAINED_SIZES: ReaderSizes = { section: 1500, memory: 400 };

export const PLAN_TOKENS = 32;

/** Sizes are guessed from characters, and a memory that is a little too long is better trimmed than cut off. */
export const sectionReplyTokens = ({ memory }: ReaderSizes): number => Math.ceil(1.25 * memory) + PLAN_TOKENS + 16;

export const sectionsOf = (text: string, { section }: Pick<ReaderSizes, 'section'>): Range[] =>
  passagesOf(text, section);

export interface Reading {
  /** As it was asked, with any instructions on the answer's form. */
  readonly question: string;
  readonly sections: readonly string[];
  readonly sizes: ReaderSizes;
}

export interface ReadingOptions extends Pick<ReplyOptions, 'signal' | 'temperature' | 'seed'> {
  readonly from?: MemoryState;
  /** Is awaited after each section. */
  readonly onSection?: (state: MemoryState) => unknown;
}

/** Keeps the sentences that share most with the problem, in their order. One that is too long alone loses its end. */
export function withinSize(text: string, tokens: number, problem: string): string {
  if (estimateTokens(text) <= tokens) return text;
  const overlap = overlapWith(problem);
  const ranked = sentencesOf(text)
    .map(({ start, end }) => ({ start, text: text.slice(start, end), score: overlap(text.slice(start, end)) }))
    .sort((a, b) => b.score - a.score);
  const kept: typeof ranked = [];
  let left = tokens;
  for (const sentence of ranked) {
    const characters = Array.from(sentence.text);
    while (kept.length === 0 && estimateTokens(characters.join('')) > left) characters.pop();
    const size = estimateTokens(`${kept.length > 0 ? '\n' : ''}${characters.join('')}`);
    if (size > left) continue;
    kept.push({ ...sentence, text: characters.join('') });
    left -= size;
  }
  return kept
    .sort((a, b) => a.start - b.start)
    .map((sentence) => sentence.text)
    .join('\n');
}

/** Give it a model that speaks with thinking off; one that thinks all the same is stopped at once. */
export async function readSections(
  model: LanguageModel,
  { question, sections, sizes }: Reading,
  { from = UNREAD, onSection, signal, temperature, seed }: ReadingOptions = {},
): Promise<MemoryState> {
  const { problem } = splitRequest(question);
  const options = { signal, temperature, seed, thinkingBudget: 0, maxNewTokens: sectionReplyTokens(sizes) };
  let state = from;
  for (const section of sections.slice(from.sections)) {
    signal?.throwIfAborted();
    const attempt = async (again: boolean) =>
      readNotes((await model.reply(sectionPrompt(problem, state, section, sizes, again), options)).text, state);
    const notes = (await attempt(false)) ?? (await attempt(true));
    const { memory: written, plan } = notes ?? state;
    const memory = withinSize(written, sizes.memory, problem);
    state = {
      sections: state.sections + 1,
      memory,
      plan: withinSize(plan, PLAN_TOKENS, problem),
      malformed: state.malformed + Number(!notes),
      trimmed: state.trimmed + Number(memory !== written),
    };
    await onSection?.(state);
  }
  return state;
}

export interface MemoryAnswer extends Reply {
  readonly found: boolean;
}

/** The plan is left out. An empty memory is not put to the model, which could only invent. */
export async function answerFromMemory(
  model: LanguageModel,
  question: string,
  { memory }: Pick<MemoryState, 'memory'>,
  options: ReplyOptions = {},
): Promise<MemoryAnswer> {
  if (memory === '') return { text: NOT_FOUND, cutOff: false, tokens: 0, found: false };
  const { problem, format } = splitRequest(question);
  const reply = await model.reply(answerPrompt(problem, memory, format), options);
  return { ...reply, found: !saysNotFound(reply.text) };
}

/** Both steps on one text. The limits on tokens and `onText` are for the answer. */
export async function askWithMemory(
  model: LanguageModel,
  { question, text, sizes }: { question: string; text: string; sizes: ReaderSizes },
  { from, onSection, ...options }: ReadingOptions & ReplyOptions = {},
): Promise<MemoryAnswer & { state: MemoryState }> {
  const sections = sectionsOf(text, sizes).map(({ start, end }) => text.slice(start, end));
  const state = await readSections(model, { question, sections, sizes }, { ...options, from, onSection });
  return { ...(await answerFromMemory(model, question, state, options)), state };
}
