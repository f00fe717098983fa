// Which mode `auto` takes, why, and how long each would take.
import { sum } from '../../../../native/numbers.ts';
import { researchSettings } from '../../agents/settings.ts';
import { WORKING_BYTES } from '../../chat/engine-bytes.ts';
import type { Habits } from '../../chat/habits.ts';
import { readingWork } from '../../context/costs.ts';
import { ANSWER_ROOM, planReply, planWindow, readingRate } from '../../context/plan-window.ts';
import { circumstancesOf } from '../../context/planner.ts';
import { describeRoute, type WindowPlan } from '../../context/route.ts';
import { hostMemory } from '../../devices/host-memory.ts';
import { UsageError } from '../../errors.ts';
import type { ResolvedModel } from '../../models/resolve.ts';
import { kebabCase } from '../../settings.ts';
import { UNTRAINED_SIZES } from '../memory/agent.ts';
import type { ReadingPlan } from './answer.ts';
import { asksOfFiles, wantsEverything, type Intent } from './intent.ts';
import type { Profile } from './profile.ts';
import { researchOptionOf, type AskRequest, type Mode } from './request.ts';

export const CHUNK_TOKENS = 480;
/** Up to this many chunks, in all or in one file of a table, are read sentence by sentence at once. */
export const FEW_CHUNKS = { all: 4, ofFile: 2 };
export const SUMMARY = { chunkTokens: 900, replyTokens: 120 };
export const SEARCHED = { lookup: { passages: 8, sentences: 16 }, list: { passages: 40, sentences: 80 } };

/** `auto` reads a text whole if that takes no longer. */
const QUICK_SECONDS = 20;
const START_SECONDS = 3;
/** How far real tokens may outnumber the guess from the characters. */
const TOKEN_MARGIN = 1.1;
const ANSWER_TOKENS = { prompt: 300, reply: 40 };
/** A usual run of research. */
const RESEARCH = { steps: 3, written: 60, instructions: 150 };
/** Read for each token of text, with the instruction and the question. */
const OVERHEAD = { chunk: 1.2, sentence: 2.2 };

const PER_FILE_REFUSAL = 'A row for each file takes a sweep; leave out the mode, or choose sweep.';

/** For `whole`: past what the planner allows, or for `auto`, past the trained length. */
export class TooLong extends Error {}

/** Our engine needs its own copy of the weights. */
export const scoresNatively = ({ traits }: Profile): boolean =>
  traits.runsNatively && 2 * traits.weightBytes < 0.45 * hostMemory().totalBytes;

const scorerBytes = (profile: Profile): number => (scoresNatively(profile) ? profile.traits.weightBytes : 0);

/** Whether that copy may stay beside a window of this size. */
export const keepsScorer = ({ profile, budgetBytes }: Placed, windowBytes: number): boolean =>
  windowBytes + scorerBytes(profile) <= budgetBytes;

export function readerBytes(situation: Situation, mode: Mode): number {
  const { profile, budgetBytes } = situation;
  const window = mode === 'whole' ? likelyWindow(situation) : undefined;
  const inParts = WORKING_BYTES + profile.traits.weightBytes + scorerBytes(profile);
  if (!window || 'refusal' in window) return inParts;
  return Math.max(inParts, Math.min(budgetBytes, window.bytes + scorerBytes(profile)));
}

export const isPerFile = ({ perFile, mode }: AskRequest, intent: Intent): boolean =>
  perFile || (asksOfFiles(intent) && (mode === 'auto' || mode === 'sweep'));

export interface Situation {
  readonly request: AskRequest;
  readonly intent: Intent;
  /** Of each document. */
  readonly tokens: readonly number[];
  readonly model: Pick<ResolvedModel, 'name' | 'habits' | 'rope'>;
  readonly profile: Profile;
  /** The share of the text after which the model's state is on disk. */
  readonly kept: number;
  readonly budgetBytes: number;
}

type Placed = Pick<Situation, 'request' | 'model' | 'profile' | 'budgetBytes'>;

export const traitsIn = ({ model, profile, budgetBytes }: Placed) =>
  circumstancesOf(model, profile, budgetBytes).traits;

export const windowOf = ({ request, model, profile, budgetBytes }: Placed, tokens: number): WindowPlan =>
  planWindow(circumstancesOf(model, profile, budgetBytes), request, tokens);

/** For a prompt of all the text, and its answer. */
export const wholeWindow = (situation: Placed, prompt: number, reply: number): WindowPlan =>
  planReply((tokens) => windowOf(situation, tokens), traitsIn(situation).trainedLength, prompt, reply);

/** Before the text is tokenised. Near a limit only the model's own tokenizer can tell, so it gets the chance. */
export function likelyWindow(situation: Placed & Pick<Situation, 'tokens'>): WindowPlan {
  const tokens = sum(situation.tokens);
  const likely = wholeWindow(situation, tokens, ANSWER_ROOM);
  const hopeful = 'refusal' in likely ? windowOf(situation, tokens / TOKEN_MARGIN) : likely;
  return 'refusal' in hopeful ? likely : hopeful;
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

function researchSeconds({ request, model, profile: { rates } }: Situation): number {
  const { results, resultTokens, minSteps, maxSteps, maxSeconds } = researchSettings(request, model.habits.researcher);
  const steps = Math.min(maxSteps, Math.max(minSteps, RESEARCH.steps));
  const read = RESEARCH.instructions + steps * results * resultTokens;
  const seconds = read / rates.reading + (steps * RESEARCH.written) / rates.writing;
  return (request.runs ?? 1) * Math.min(seconds, maxSeconds ?? Infinity);
}

function estimates(situation: Situation): ReadingPlan['modes'] {
  const { request, intent, model, profile, kept } = situation;
  const { rates } = profile;
  const tokens = sum(situation.tokens);
  const taking = (seconds: number) => ({
    seconds: START_SECONDS + seconds + ANSWER_TOKENS.prompt / rates.reading + ANSWER_TOKENS.reply / rates.writing,
  });
  const sweep = taking(sweepSeconds(situation));
  if (request.perFile) {
    const refused = { refusal: PER_FILE_REFUSAL };
    return { whole: refused, sweep, memory: refused, search: refused, research: refused };
  }
  const whole = (): ReadingPlan['modes']['whole'] => {
    const window = likelyWindow(situation);
    if ('refusal' in window) return { refusal: window.refusal };
    const { route, warning } = window;
    const work = (share: number): number => readingWork(traitsIn(situation), route, share * tokens);
    return { ...taking((work(1) - work(kept)) / rates[readingRate(route)]), route: describeRoute(route), warning };
  };
  const { section, memory } = model.habits.reader ?? UNTRAINED_SIZES;
  const written = model.habits.reader ? 5 : memory / 2;
  const { sentences } = SEARCHED[wantsEverything(intent) ? 'list' : 'lookup'];
  return {
    whole: whole(),
    sweep,
    memory: taking((tokens / section) * ((section + memory) / rates.reading + written / rates.writing)),
    search: taking((50 * sentences) / rates.scoring),
    research: taking(researchSeconds(situation)),
  };
}

/** What reads everything for one fact. */
export const thoroughMode = ({ reader }: Habits, intent: Intent): Mode =>
  reader && !wantsEverything(intent) ? 'memory' : 'sweep';

const onlyForResearch = (option: string): Error =>
  new UsageError(`--${kebabCase(option)} is for research; choose --mode research, or leave it out.`);

/** A sweep sends a server all the text, so it is never chosen unasked. */
export function serverMode(request: AskRequest): Pick<ReadingPlan, 'mode' | 'reason'> {
  const [{ mode, perFile }, option] = [request, researchOptionOf(request)];
  if (!['auto', 'research', 'sweep'].includes(mode))
    throw new UsageError(`--mode ${mode} needs weights; choose research or sweep, or a model on this machine.`);
  if (perFile && mode === 'research') throw new UsageError(PER_FILE_REFUSAL);
  if (!perFile && mode !== 'sweep') return { mode: 'research', reason: 'A server researches, unless it is to sweep.' };
  if (option) throw onlyForResearch(option);
  return { mode: 'sweep', reason: perFile ? 'Each file needs an answer of its own.' : 'You chose it.' };
}

function choose(situation: Situation, { whole }: ReadingPlan['modes']): Pick<ReadingPlan, 'mode' | 'reason'> {
  const { request, intent, model, kept } = situation;
  const option = researchOptionOf(request);
  if (option && request.mode === 'auto') return { mode: 'research', reason: 'You set it up.' };
  if (option && request.mode !== 'research') throw onlyForResearch(option);
  if (request.mode !== 'auto') return { mode: request.mode, reason: 'You chose it.' };
  if (isPerFile(request, intent)) return { mode: 'sweep', reason: 'Each file needs an answer of its own.' };
  if (wantsEverything(intent) && intent.kind !== 'summary')
    return { mode: 'sweep', reason: 'The question needs every passage that bears on it.' };
  if (model.habits.researcher && intent.kind === 'lookup')
    return { mode: 'research', reason: 'The model was trained to research.' };
  const fits =
    'seconds' in whole && TOKEN_MARGIN * sum(situation.tokens) + 4 * ANSWER_ROOM <= traitsIn(situation).trainedLength;
  if ('seconds' in whole && kept === 1) return { mode: 'whole', reason: 'The model has read all the text before.' };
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
