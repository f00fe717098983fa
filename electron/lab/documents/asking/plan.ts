// Which mode `auto` takes, why, and how long each would take.
import { sum } from '../../../../native/numbers.ts';
import { WORKING_BYTES } from '../../chat/engine-bytes.ts';
import type { Habits } from '../../chat/habits.ts';
import { hostMemory } from '../../devices/host-memory.ts';
import { UsageError } from '../../errors.ts';
import { formatBytes } from '../../wording.ts';
import { UNTRAINED_SIZES } from '../memory/agent.ts';
import type { ReadingPlan } from './answer.ts';
import { asksOfFiles, wantsEverything, type Intent } from './intent.ts';
import { readingWork, type Profile } from './profile.ts';
import type { AskRequest, Mode } from './request.ts';

export const CHUNK_TOKENS = 480;
/** Up to this many chunks, in all or in one file of a table, are read sentence by sentence at once. */
export const FEW_CHUNKS = { all: 4, ofFile: 2 };
export const SUMMARY = { chunkTokens: 900, replyTokens: 120 };
export const SEARCHED = { lookup: { passages: 8, sentences: 16 }, list: { passages: 40, sentences: 80 } };
/** The least that must be left of the context for an answer. */
export const ANSWER_ROOM = 128;

/** `auto` reads a text whole if that takes no longer. */
const QUICK_SECONDS = 20;
const START_SECONDS = 3;
/** How far real tokens may outnumber the guess from the characters. */
const TOKEN_MARGIN = 1.1;
const ANSWER_TOKENS = { prompt: 300, reply: 40 };
/** Read for each token of text, with the instruction and the question. */
const OVERHEAD = { chunk: 1.2, sentence: 2.2 };

export class TooLong extends Error {
  constructor(model: string, tokens: number, window: number) {
    const [needed, most] = [tokens, window].map((count) => Math.round(count).toLocaleString('en'));
    super(`The text has about ${needed} tokens and ${model} reads ${most} at once, answer included; use a sweep.`);
  }
}

/** Our engine needs its own copy of the weights. */
export const scoresNatively = ({ isTrainable, bytes }: Profile): boolean =>
  isTrainable && 2 * bytes < 0.45 * hostMemory().totalBytes;

export const readerBytes = (profile: Profile, contextTokens: number): number =>
  WORKING_BYTES + profile.bytes * (scoresNatively(profile) ? 2 : 1) + contextTokens * profile.cacheBytesPerToken;

export const isPerFile = ({ perFile, mode }: AskRequest, intent: Intent): boolean =>
  perFile || (asksOfFiles(intent) && (mode === 'auto' || mode === 'sweep'));

export interface Situation {
  readonly request: AskRequest;
  readonly intent: Intent;
  /** Of each document. */
  readonly tokens: readonly number[];
  readonly model: { readonly name: string; readonly habits: Habits };
  readonly profile: Profile;
  /** The share of the text after which the model's state is on disk. */
  readonly kept: number;
  readonly budgetBytes: number;
}

function sweepSeconds({ request, intent, tokens, profile: { rates } }: Situation): number {
  const all = sum(tokens);
  if (intent.kind === 'summary')
    return 1.15 * (all / rates.reading + ((all / SUMMARY.chunkTokens) * SUMMARY.replyTokens) / rates.writing);
  const perFile = isPerFile(request, intent);
  const few = CHUNK_TOKENS * FEW_CHUNKS[perFile ? 'ofFile' : 'all'];
  const sifted = few * (!perFile && wantsEverything(intent) ? 4 : 1);
  const scored = (perFile ? tokens : [all]).map(
    (count) => (count > few ? OVERHEAD.chunk * count : 0) + OVERHEAD.sentence * Math.min(count, sifted),
  );
  return sum(scored) / rates.scoring + (perFile ? tokens.length * (50 / rates.reading + 6 / rates.writing) : 0);
}

function estimates(situation: Situation): ReadingPlan['modes'] {
  const { request, intent, model, profile, kept, budgetBytes } = situation;
  const { rates, contextLength } = profile;
  const tokens = sum(situation.tokens);
  const taking = (seconds: number) => ({
    seconds: START_SECONDS + seconds + ANSWER_TOKENS.prompt / rates.reading + ANSWER_TOKENS.reply / rates.writing,
  });
  const sweep = taking(sweepSeconds(situation));
  if (request.perFile) {
    const refused = { refusal: 'A row for each file takes a sweep; leave out the mode, or choose sweep.' };
    return { whole: refused, sweep, memory: refused, search: refused };
  }
  const whole = (): ReadingPlan['modes']['whole'] => {
    // Near the limit, only the model's own tokenizer can tell.
    if (tokens / TOKEN_MARGIN > contextLength)
      return { refusal: new TooLong(model.name, tokens, contextLength).message };
    const bytes = readerBytes(profile, TOKEN_MARGIN * tokens);
    if (bytes <= budgetBytes)
      return taking((readingWork(profile, tokens) - readingWork(profile, kept * tokens)) / rates.reading);
    const [needed, budget] = [formatBytes(bytes), formatBytes(budgetBytes)];
    return { refusal: `Holding all the text takes ${needed} of memory, and ${budget} may be used; use a sweep.` };
  };
  const { section, memory } = model.habits.reader ?? UNTRAINED_SIZES;
  const written = model.habits.reader ? 5 : memory / 2;
  const { sentences } = SEARCHED[wantsEverything(intent) ? 'list' : 'lookup'];
  return {
    whole: whole(),
    sweep,
    memory: taking((tokens / section) * ((section + memory) / rates.reading + written / rates.writing)),
    search: taking((50 * sentences) / rates.scoring),
  };
}

/** What reads everything for one fact. */
export const thoroughMode = ({ reader }: Habits, intent: Intent): Mode =>
  reader && !wantsEverything(intent) ? 'memory' : 'sweep';

function choose(situation: Situation, { whole }: ReadingPlan['modes']): Pick<ReadingPlan, 'mode' | 'reason'> {
  const { request, intent, profile, kept } = situation;
  if (request.mode !== 'auto') return { mode: request.mode, reason: 'You chose it.' };
  if (isPerFile(request, intent)) return { mode: 'sweep', reason: 'Each file needs an answer of its own.' };
  if (wantsEverything(intent) && intent.kind !== 'summary')
    return { mode: 'sweep', reason: 'The question needs every passage that bears on it.' };
  const fits = 'seconds' in whole && TOKEN_MARGIN * sum(situation.tokens) + 4 * ANSWER_ROOM <= profile.contextLength;
  if (fits && kept === 1) return { mode: 'whole', reason: 'The model has read all the text before.' };
  if (fits && whole.seconds <= QUICK_SECONDS)
    return { mode: 'whole', reason: 'All the text fits the context and is quick to read.' };
  const obstacle = fits ? 'Reading the text whole would be slow' : 'The text is too long to hold at once';
  return intent.kind === 'summary'
    ? { mode: 'sweep', reason: `${obstacle}, and a summary needs all of it.` }
    : { mode: 'search', reason: `${obstacle}, and the question asks for one fact.` };
}

export function planReading(situation: Situation): ReadingPlan {
  const modes = estimates(situation);
  return { ...choose(situation, modes), tokens: Math.round(sum(situation.tokens)), modes };
}

/** It throws the mode's refusal. */
export function secondsOf({ modes }: ReadingPlan, mode: Mode): number {
  const estimate = modes[mode];
  if ('refusal' in estimate) throw new ('refusal' in modes.search ? UsageError : Error)(estimate.refusal);
  return estimate.seconds;
}
