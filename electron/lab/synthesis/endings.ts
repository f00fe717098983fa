// What to tell a user whose set has fewer rows than were asked for.
import { counted } from '../wording.ts';
import type { FunnelStep } from './reasons.ts';
import type { SynthMethod } from './request.ts';
import type { Ending, Progress } from './set-store.ts';

interface Outcome extends Progress {
  readonly set: string;
  readonly method: SynthMethod;
  readonly writer: string;
  readonly count: number;
  readonly drafts: number;
  readonly kept: number;
  readonly funnel: readonly FunnelStep[];
}

const NEEDS: Record<SynthMethod, string> = {
  simple: 'passages of whole sentences',
  graph: 'names that link facts in two documents',
  fog: 'names with several facts each, in two or three documents',
  'easy-to-hard': 'names that several passages speak of',
  crawl: 'folders, headings or links',
  tables: 'the same figure for three names, or for one name in two years',
  mase: 'passages of whole sentences',
  actions: 'facts about names',
};

const LARGER = 'choose a larger --model';

/** For drafts that a setting of the user's rejected, and no weakness of the writer's. */
const SETTINGS: Readonly<Partial<Record<string, string>>> = {
  'too-long': 'raise --length, or choose a model that reads more',
  'too-easy': 'raise --max-solved',
  'test-overlap': 'check the files of --exclude',
};

function whyNothing(ending: Ending, { set, method, writer, drafts, funnel, facts }: Outcome): string {
  const [worst] = funnel.toSorted((a, b) => b.count - a.count);
  if (worst) {
    const fault = `of ${counted(drafts, 'draft')} was kept, and ${worst.count} of them ${worst.fault}`;
    const setting = worst.reason.startsWith('criterion:') ? 'loosen that --criterion' : SETTINGS[worst.reason];
    if (setting) return `None ${fault}; ${setting}.`;
    const isCheckers = worst.reason === 'unsolved' || worst.reason === 'too-hard';
    const remedy = isCheckers ? `${LARGER} or --checker` : `${LARGER}, or other documents`;
    const isWeak = ending === 'weak' || worst.reason === 'unwritten' || worst.reason === 'unsupported';
    const verdict = isWeak ? `${writer} is too weak a writer for ${method} here: none` : 'None';
    const afresh = ` Its replies are kept, so to ask it afresh, run "whetstone questions delete ${set}" first.`;
    return `${verdict} ${fault}; ${remedy}.${worst.reason === 'unwritten' ? afresh : ''}`;
  }
  if (facts?.kept === 0)
    return `${writer} found no fact that it could quote in ${counted(facts.passages, 'passage')}, so it is too weak a writer for ${method} here; ${LARGER}, or --method simple.`;
  const found = facts ? `, and ${writer} found none among ${counted(facts.kept, 'fact')}` : '';
  return `No question could be drafted: ${method} needs ${NEEDS[method]}${found}; add documents, or choose another --method.`;
}

export function whyItEnded(ending: Ending, outcome: Outcome): string | undefined {
  const { kept, count, method } = outcome;
  if (kept >= count) return undefined;
  if (ending === 'budget') return `The budget ran out at ${kept} of ${counted(count, 'row')}; resume it to go on.`;
  if (kept === 0) return whyNothing(ending, outcome);
  return `${method} found only ${kept} of ${counted(count, 'row')} in these documents; for more, add documents or use another method too.`;
}
