// What the object of a fact is: a date, an amount or a name.

export type Value =
  | { readonly kind: 'date'; readonly year: number }
  | { readonly kind: 'amount'; readonly amount: number; readonly unit: string }
  | { readonly kind: 'name' };

export const YEAR = /(?<![\d.,])(?:1[5-9]|20)\d\d(?![.,]?\d)/;
const MONTH = /\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\b\.?/gi;

const SCALES: Readonly<Record<string, number>> = { thousand: 1e3, million: 1e6, billion: 1e9, trillion: 1e12 };
/** Only after money, where "m" is no metre. */
const SHORT_SCALES: Readonly<Record<string, number>> = { k: 1e3, m: 1e6, mn: 1e6, b: 1e9, bn: 1e9 };

const UNITS: readonly (readonly [RegExp, string, number])[] = [
  [/^(?:€|eur|euros?)$/, 'euros', 1],
  [/^(?:(?:us)?\$|usd|(?:us )?dollars?)$/, 'dollars', 1],
  [/^(?:£|gbp)$/, 'pounds sterling', 1],
  [/^(?:%|per ?cent)$/, 'per cent', 1],
  [/^(?:km|kilomet(?:re|er)s?)$/, 'metres', 1e3],
  [/^(?:m|met(?:re|er)s?)$/, 'metres', 1],
  [/^(?:t|tonnes?)$/, 'kilograms', 1e3],
  [/^(?:kg|kilograms?)$/, 'kilograms', 1],
];

/** "1.200" may be a thousand and two hundred, and "1,20" a fraction, so neither is read. */
const AMOUNT =
  /^(?<sign>[-−]?)(?<money>(?:us)?\$|[€£]|(?:eur|usd|gbp) ?)?(?<digits>(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.(?:\d{1,2}|\d{4,}))?) ?(?<rest>[\p{L}%€$£][\p{L} ]{0,30})?$/u;

function amountOf(text: string): Value | undefined {
  const { sign, money, digits, rest = '' } = AMOUNT.exec(text.toLowerCase())?.groups ?? {};
  if (!digits) return undefined;
  const [first = '', ...others] = rest.trim().split(' ');
  const scales = new Map(Object.entries(money ? { ...SCALES, ...SHORT_SCALES } : SCALES));
  const written = [money?.trim(), ...(scales.has(first) ? others : [first, ...others])].filter(Boolean).join(' ');
  const [, unit = written, size = 1] = UNITS.find(([pattern]) => pattern.test(written)) ?? [];
  const amount = (sign ? -1 : 1) * Number(digits.replaceAll(',', '')) * (scales.get(first) ?? 1) * size;
  // 1.1 million is 1100000, and not the next float.
  return { kind: 'amount', amount: Number(amount.toPrecision(15)), unit };
}

export function valueOf(text: string): Value {
  const year = YEAR.exec(text)?.[0];
  const isDate = year && /^[\d\s,./-]*$/.test(text.replace(MONTH, '').replace(/(?<=\d)(?:st|nd|rd|th)\b|\bof\b/g, ''));
  return isDate ? { kind: 'date', year: Number(year) } : (amountOf(text) ?? { kind: 'name' });
}

export const isName = (text: string): boolean => valueOf(text).kind === 'name';

/** One for all the spellings of an entity or a value. */
export function entityKey(text: string): string {
  const value = valueOf(text);
  if (value.kind === 'amount') return `${value.amount} ${value.unit}`;
  const plain = text.normalize('NFKD').toLowerCase().replace(/\p{M}/gu, '');
  return plain
    .replace(/[^\p{L}\p{N}+#]+/gu, ' ')
    .trim()
    .replace(/^(?:the|a|an|dr|mrs?|ms|prof) | (?:inc|ltd|llc|plc|gmbh|corp)$/g, '');
}
