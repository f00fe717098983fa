// Why a run gave no row, in words, and what a user can do about it.
import { counted } from '../../wording.ts';

/** In the order in which they act. */
export const FILTERS = {
  refused: { fault: 'could not be made', remedy: 'see the notice above' },
  format: {
    fault: "gave no answer, or left the strategy's form",
    remedy:
      'see what it writes with ask --mode research; raise --max-new-tokens or --max-steps, or use a larger or a trained teacher',
  },
  wrong: {
    fault: 'gave a wrong answer',
    remedy: 'use a better teacher, more --attempts, a milder --reward such as contains, or a lower --min-reward',
  },
  repetitive: { fault: 'kept repeating the same ten words', remedy: 'raise --max-repeats, or add --rewrite-thoughts' },
  redundant: { fault: 'made a call twice', remedy: 'use more --attempts, or lower --min-steps' },
  simple: { fault: 'had too few agent and tool steps', remedy: 'lower --min-actions' },
  disobedient: { fault: 'called a tool that was not offered, or left a block empty', remedy: 'add it to --tools' },
  unreflective: { fault: 'had no reflection', remedy: 'raise --unreflective to 1' },
  long: { fault: 'had too many tokens', remedy: 'raise --max-length, or lower --max-steps or --result-tokens' },
  short: { fault: 'had too few tool calls', remedy: 'lower --min-calls, or raise --min-steps' },
  leaky: {
    fault: 'got a new thought that was empty, repeated its prompt, or told what is only seen later',
    remedy: 'choose another --rewriter, or leave out --rewrite-thoughts',
  },
  surplus: { fault: 'repeated a kept run, or came after enough of them', remedy: 'raise --keep' },
} as const;

export type Filter = keyof typeof FILTERS;
export type Dropped = Record<Filter, number>;

const NAMES = Object.keys(FILTERS) as Filter[];

export const noneDropped = (): Dropped => Object.fromEntries(NAMES.map((name) => [name, 0])) as Dropped;

/** Only the filters that dropped something. */
export const describeDropped = (dropped: Dropped) =>
  NAMES.filter((name) => dropped[name] > 0).map((name) => ({ name, count: dropped[name], ...FILTERS[name] }));

/** The last filter to act took the runs that came nearest, so it is named first. */
export function whyNothingIsLeft(dropped: Dropped): string {
  const reasons = describeDropped(dropped)
    .toReversed()
    .map(({ name, count, fault, remedy }) => `${counted(count, 'run')} ${fault} (filter "${name}"); ${remedy}.`);
  return `No run passed the filters. ${reasons.join(' ')} The runs stay recorded, so other filters need no new ones.`;
}
