// Why a draft is rejected, in the order of the checks. Each text ends the sentence "These drafts …".

export const REASONS = {
  unwritten: 'were not written in the form that was asked for',
  unsupported: 'have an answer that no quotation bears out',
  'gives-away': 'name their own answer, or a step on the way to it',
  vague: 'make no sense without the passage in view',
  ambiguous: 'have more than one answer in the documents',
  duplicate: 'say nearly what an earlier one says',
  'test-overlap': 'are in a test set',
  'no-hop': 'name nothing that another passage describes',
  'one-page': 'are about two pages, and one of them settles it',
  disputed: 'have an answer that the solver did not reach',
  'off-course': 'plan a search that misses the facts',
  guessable: 'can be answered without the text',
  unsolved: 'were never answered right from the text',
  'too-hard': 'were answered right too seldom',
  'too-easy': 'were answered right too often',
  'too-long': 'do not fit the length, or what the model can read',
} as const;

const CRITERION = 'criterion:';

export type Reason = keyof typeof REASONS | `${typeof CRITERION}${string}`;

export const failedCriterion = (name: string): Reason => `${CRITERION}${name}`;

export type Rejections = Readonly<Record<string, number>>;

export interface FunnelStep {
  readonly reason: string;
  readonly count: number;
  readonly fault: string;
}

export function funnelOf(rejected: Rejections): FunnelStep[] {
  const criteria = Object.keys(rejected)
    .filter((reason) => reason.startsWith(CRITERION))
    .map((reason) => [reason, `fail the judge's "${reason.slice(CRITERION.length)}"`] as const);
  return [...Object.entries(REASONS), ...criteria].flatMap(([reason, fault]) => {
    const count = rejected[reason];
    return count ? [{ reason, count, fault }] : [];
  });
}
