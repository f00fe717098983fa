// Which runs are worth imitating: WebDancer's filters, then those of Chain-of-Agents, then WebSailor's limits.
import { MAX_MESSAGES } from '../../datasets/read-messages.ts';
import { estimateTokens } from '../../documents/passages.ts';
import { wordsOf } from '../../rewards/rules.ts';
import { isTool, type Block } from '../blocks.ts';
import { WARNINGS } from '../calling.ts';
import { keepsForm } from '../form.ts';
import { transcriptsOf } from '../recorded.ts';
import type { Researcher } from '../settings.ts';
import { STRATEGIES } from '../strategies/strategies.ts';
import type { Step } from '../strategies/strategy.ts';
import type { FilterOptions } from './request.ts';
import { isFailedCheck } from './team.ts';
import type { Filter } from './verdicts.ts';

export interface Candidate {
  readonly question: string;
  readonly steps: readonly Step[];
  readonly reward: number;
  /** From 0 to 1, and one for all runs of a question, since otherwise some attempt would always get through. */
  readonly lot: number;
}

export type Thresholds = Required<FilterOptions> & Researcher;

const GRAM = 10;
const WEBSAILOR_TOKENS = 32_768;

/** Only `chain` has roles to count. WebSailor's six calls are for the web, where nothing is found at once. */
export function thresholdsOf(asked: FilterOptions, researcher: Researcher, fullReward: number): Thresholds {
  const isChain = researcher.agent === 'chain';
  return {
    ...researcher,
    minReward: asked.minReward ?? (Number.isFinite(fullReward) ? fullReward : 1),
    maxRepeats: asked.maxRepeats ?? 4,
    minActions: asked.minActions ?? (isChain ? 5 : 0),
    unreflective: asked.unreflective ?? (isChain ? 0.5 : 1),
    correctedCopies: asked.correctedCopies ?? 2,
    maxLength: asked.maxLength ?? Math.min(WEBSAILOR_TOKENS, researcher.window),
    minCalls: asked.minCalls ?? 1,
    keep: asked.keep ?? 1,
  };
}

const blocksIn = (steps: readonly Step[]): Block[] => steps.flatMap(({ blocks }) => blocks);
const callsIn = (steps: readonly Step[]): Block[] => blocksIn(steps).filter(({ tag }) => isTool(tag));
const reflects = ({ steps }: Candidate): boolean => blocksIn(steps).some(({ tag }) => tag === 'reflection');
const isCorrected = ({ steps }: Candidate): boolean => blocksIn(steps).some(isFailedCheck);

/** How often the commonest run of ten words occurs. */
export function mostRepeats(text: string): number {
  const [words, counts] = [wordsOf(text.toLowerCase()), new Map<string, number>()];
  let most = 0;
  for (let end = GRAM; end <= words.length; end++) {
    const gram = words.slice(end - GRAM, end).join(' ');
    const count = (counts.get(gram) ?? 0) + 1;
    counts.set(gram, count);
    most = Math.max(most, count);
  }
  return most;
}

function isInForm({ steps }: Candidate, { agent }: Researcher): boolean {
  const { form } = STRATEGIES[agent];
  if (steps.at(-1)?.blocks.at(-1)?.tag !== 'answer') return false;
  return steps.every(({ said }, index) => keepsForm(form, said.text, index === 0));
}

/** Results are not the teacher's words, and a report is meant to repeat the one before. */
function repeatsItself({ steps }: Candidate, { agent, maxRepeats }: Thresholds): boolean {
  const replies = STRATEGIES[agent].inRounds ? steps.map(({ blocks }) => blocks) : [blocksIn(steps)];
  return replies.some((blocks) => mostRepeats(blocks.map(({ text }) => text).join(' ')) > maxRepeats);
}

/** The loop knows which calls gave nothing new, and has told the teacher. */
const repeatsCall = ({ steps }: Candidate): boolean =>
  steps.some(({ observation }) => observation?.text.includes(WARNINGS.repeat));

/** The longest sequence that it is trained as. A guess, since the student is not known. */
export const lengthOf = ({ question, steps }: Candidate, researcher: Researcher): number =>
  Math.max(
    ...transcriptsOf(question, steps, researcher).map(({ conversation, stretches }) =>
      estimateTokens(
        [...conversation.messages.map(({ content }) => content), ...stretches.map(({ text }) => text)].join(''),
      ),
    ),
  );

type Test = (run: Candidate, thresholds: Thresholds) => boolean;

/** In order. Chain-of-Agents also drops wrong answers and redundant calls, which are gone by then. */
const DROPS: readonly (readonly [Filter, Test])[] = [
  ['format', (run, thresholds) => !isInForm(run, thresholds)],
  ['wrong', ({ reward }, { minReward }) => reward < minReward],
  ['repetitive', repeatsItself],
  ['redundant', repeatsCall],
  [
    'simple',
    ({ steps }, { minActions }) =>
      blocksIn(steps).filter(({ tag }) => tag !== 'think' && tag !== 'answer').length < minActions,
  ],
  [
    'disobedient',
    ({ steps }, { tools }) => blocksIn(steps).some(({ tag, text }) => !text || (isTool(tag) && !tools.includes(tag))),
  ],
  ['unreflective', (run, { unreflective }) => !reflects(run) && run.lot >= unreflective],
  ['long', (run, limits) => 2 * run.steps.length > MAX_MESSAGES || lengthOf(run, limits) > limits.maxLength],
  ['short', ({ steps }, { minCalls }) => callsIn(steps).length < minCalls],
];

/** The first filter that drops the run. */
export const droppedBy = (run: Candidate, thresholds: Thresholds): Filter | undefined =>
  DROPS.find(([, drops]) => drops(run, thresholds))?.[0];

/** Of equal rewards: runs that mended a mistake, then those that reflect, and the shortest of each. */
export function bestFirst(runs: readonly Candidate[], researcher: Researcher): Candidate[] {
  const rankOf = (run: Candidate): number => 2 * Number(isCorrected(run)) + Number(reflects(run));
  return runs.toSorted(
    (a, b) => b.reward - a.reward || rankOf(b) - rankOf(a) || lengthOf(a, researcher) - lengthOf(b, researcher),
  );
}

export const copiesOf = (run: Candidate, { correctedCopies }: Thresholds): number =>
  isCorrected(run) ? correctedCopies : 1;
