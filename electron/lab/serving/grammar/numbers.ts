// Numbers between two bounds, as patterns of digits.
import { anyOf, Inexpressible, type Rules } from './rules.ts';

export interface Bounds {
  readonly minimum?: number;
  readonly maximum?: number;
  readonly exclusiveMinimum?: number;
  readonly exclusiveMaximum?: number;
}

/** Fifteen digits, which a double holds exactly. */
const LARGEST = 1e15 - 1;
const DECIMALS = 6;

/** For each number from `low` to `high`, which are equally long, one pattern that has it: a class for each digit. */
function between(low: string, high: string): string[][] {
  if (low === '') return [[]];
  const [first, last, width] = [Number(low.charAt(0)), Number(high.charAt(0)), low.length - 1];
  const [zeros, nines] = ['0'.repeat(width), '9'.repeat(width)];
  const span = (from: number, to: number, rest: [string, string]): string[][] =>
    from > to ? [] : between(...rest).map((pattern) => [`[${from}-${to}]`, ...pattern]);
  if (first === last) return span(first, first, [low.slice(1), high.slice(1)]);
  const [isLowRagged, isHighRagged] = [low.slice(1) !== zeros, high.slice(1) !== nines];
  return [
    ...(isLowRagged ? span(first, first, [low.slice(1), nines]) : []),
    ...span(first + Number(isLowRagged), last - Number(isHighRagged), [zeros, nines]),
    ...(isHighRagged ? span(last, last, [zeros, high.slice(1)]) : []),
  ];
}

/** The bounds are not negative, and count in units of the last decimal. */
function magnitudes(low: number, high: number, decimals: number): string[] {
  const patterns: string[][] = [];
  for (let from = low, digits = Math.max(decimals + 1, String(low).length); from <= high; from = 10 ** digits++) {
    const padded = (value: number): string => String(value).padStart(digits, '0');
    patterns.push(...between(padded(from), padded(Math.min(high, 10 ** digits - 1))));
  }
  return patterns.map((digits) => (decimals ? digits.toSpliced(-decimals, 0, '"."') : digits).join(' '));
}

/** The fewest units that, written out and read back, are at or above the bound. */
function leastUnits(bound: number | undefined, decimals: number, exclusive: boolean): number {
  if (bound === undefined) return -LARGEST;
  const near = Math.max(-LARGEST, Math.min(LARGEST + 1, Math.round(bound * 10 ** decimals)));
  const reaches = (units: number): boolean => {
    const value = Number(`${units}e-${decimals}`);
    return exclusive ? value > bound : value >= bound;
  };
  return reaches(near) ? near : near + 1;
}

export function numberRule(rules: Rules, type: 'integer' | 'number', bounds: Bounds): string {
  const { minimum, maximum, exclusiveMinimum, exclusiveMaximum } = bounds;
  if ([minimum, maximum, exclusiveMinimum, exclusiveMaximum].every((bound) => bound === undefined)) return type;
  const negated = (bound?: number): number | undefined => (bound === undefined ? undefined : -bound);
  const options = Array.from({ length: type === 'integer' ? 1 : DECIMALS + 1 }, (_, decimals) => {
    const least = (inclusive?: number, exclusive?: number): number =>
      Math.max(leastUnits(inclusive, decimals, false), leastUnits(exclusive, decimals, true));
    const [low, high] = [least(minimum, exclusiveMinimum), -least(negated(maximum), negated(exclusiveMaximum))];
    const negative = magnitudes(Math.max(1, -high), -low, decimals).map((digits) => `"-" ${digits}`);
    return [...negative, ...magnitudes(Math.max(0, low), high, decimals)];
  }).flat();
  if (options.length === 0) throw new Inexpressible(`no ${type} of up to 15 digits lies within its bounds`);
  return rules.add(anyOf(options));
}
