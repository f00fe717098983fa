// Judges an export by its answers and by its next-token probabilities along the model's own answers.
import { sum } from '../../../native/numbers.ts';
import { counted } from '../wording.ts';

/** The likeliest next tokens, with their probabilities. */
export type Distribution = ReadonlyMap<number, number>;

export interface Difference {
  readonly prompt: string;
  readonly expected: string;
  readonly got: string;
}

export interface Comparison extends Difference {
  /** At each token of the expected answer. */
  readonly tokens: readonly { readonly expected: Distribution; readonly got: Distribution }[];
}

export interface ExportCheck {
  readonly rows: number;
  readonly sameAnswers: number;
  readonly verdict: 'same' | 'close' | 'drifted';
  readonly message: string;
  readonly differences: Difference[];
  /** Whether the prompts were the run's own rows, or built in. */
  readonly prompts: 'run' | 'built-in';
  readonly tokens: number;
  /** The share of tokens at which both have the same favourite. */
  readonly tokenAgreement: number;
  /** The share of probability that moved to other tokens, averaged over tokens. */
  readonly meanShift: number;
  /** Answers that changed at a token which was no near tie. */
  readonly overturned: number;
}

const LIMITS = { meanShift: 0.05, overturnedShare: 0.1, nearTie: 0.25 };

/** The total variation distance: 0 for equal distributions, 1 for those with no token in common. */
export const shift = (a: Distribution, b: Distribution): number =>
  Math.max(0, 1 - sum(Array.from(a, ([token, probability]) => Math.min(probability, b.get(token) ?? 0))));

const favourite = (distribution: Distribution): number | undefined =>
  [...distribution].sort((a, b) => b[1] - a[1])[0]?.[0];

const percent = (share: number): string => `${(100 * share).toFixed(1)}%`;

function describe(check: Omit<ExportCheck, 'message'>, remedy: string): string {
  const { rows, sameAnswers, verdict, prompts, meanShift } = check;
  const asked = prompts === 'run' ? `${counted(rows, 'row')} of the run` : counted(rows, 'sample prompt');
  const changed = `${rows - sameAnswers} of its answers to ${asked} ${rows - sameAnswers === 1 ? 'differs' : 'differ'}`;
  if (verdict === 'same') return `The export gives the same answers as the model on ${asked}.`;
  if (verdict === 'close') {
    return `The export is close to the model: ${changed}, as rounding does where the model hesitates between words.`;
  }
  return `The export has drifted from the model: ${changed}, and its probabilities moved by ${percent(meanShift)} on average. ${remedy}`;
}

/** Long answers part ways at the first near tie, so the verdict rests on the probabilities. */
export function judge(
  comparisons: readonly Comparison[],
  prompts: ExportCheck['prompts'],
  remedy: string,
): ExportCheck {
  const measured = comparisons.map(({ tokens }) =>
    tokens.map(({ expected, got }) => ({
      shift: shift(expected, got),
      agrees: favourite(expected) === favourite(got),
    })),
  );
  const all = measured.flat();
  const differences = comparisons
    .filter(({ expected, got }) => expected !== got)
    .map(({ prompt, expected, got }) => ({ prompt, expected, got }));
  const rows = comparisons.length;
  const meanShift = sum(all.map((token) => token.shift)) / all.length;
  const overturned = measured.filter((row) =>
    row.some((token) => !token.agrees && token.shift > LIMITS.nearTie),
  ).length;
  const holds = meanShift <= LIMITS.meanShift && overturned <= LIMITS.overturnedShare * rows;
  const check = {
    rows,
    sameAnswers: rows - differences.length,
    verdict: !holds ? 'drifted' : differences.length > 0 ? 'close' : 'same',
    differences,
    prompts,
    tokens: all.length,
    tokenAgreement: all.filter(({ agrees }) => agrees).length / all.length,
    meanShift,
    overturned,
  } as const;
  return { ...check, message: describe(check, remedy) };
}
