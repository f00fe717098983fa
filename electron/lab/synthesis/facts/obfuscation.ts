// WebSailor's blurring: a date becomes a period, an amount a bound, and a name its first letter.
import { entityKey, valueOf } from './values.ts';

/** How a question speaks of an entity, and which ones that could mean. */
export interface Mention {
  readonly text: string;
  readonly fits: (name: string) => boolean;
  /** Present if it is the name itself. */
  readonly name?: string;
}

export const exactly = (name: string): Mention => ({
  text: name,
  name,
  fits: (other) => entityKey(other) === entityKey(name),
});

const initialOf = (name: string): string => (/\p{L}/u.exec(name.replace(/^the /i, ''))?.[0] ?? '').toUpperCase();

/** Bounds, since readers differ on where "late" begins and whether 1900 is in the 1900s. */
function period(year: number): Mention {
  const first = 5 * Math.floor(year / 5);
  return {
    text: `a year from ${first} to ${first + 4}`,
    fits(other) {
      const value = valueOf(other);
      return value.kind === 'date' && value.year >= first && value.year <= first + 4;
    },
  };
}

function bounds(amount: number, unit: string): Mention {
  const step = 10 ** Math.floor(Math.log10(amount));
  const rounded = (value: number): number => Number(value.toPrecision(12));
  const [low, high] = [rounded(step * (Math.ceil(amount / step) - 1)), rounded(step * (Math.floor(amount / step) + 1))];
  return {
    text: `between ${low.toLocaleString('en')} and ${high.toLocaleString('en')} ${unit}`.trim(),
    fits(other) {
      const value = valueOf(other);
      return value.kind === 'amount' && value.unit === unit && value.amount >= low && value.amount <= high;
    },
  };
}

export function blurred(name: string): Mention {
  const value = valueOf(name);
  if (value.kind === 'date') return period(value.year);
  if (value.kind === 'amount') return value.amount >= 1 ? bounds(value.amount, value.unit) : exactly(name);
  const initial = initialOf(name);
  if (!/^(?:the )?\p{Lu}/u.test(name)) return exactly(name);
  return { text: `one whose name begins with ${initial}`, fits: (other) => initialOf(other) === initial };
}
