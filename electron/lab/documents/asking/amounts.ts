// Adds the amounts that passages name. One that could be read in two ways is left out, and the answer says so.
import { sum } from '../../../../native/numbers.ts';
import { counted } from '../../wording.ts';

export interface Amount {
  /** A currency or a word, as it was written. */
  readonly unit: string;
  readonly value: number;
}

const CODES = Intl.supportedValuesOf('currency').join('|');
const CURRENCY = new RegExp(`^(?:[A-Z]{0,3}\\p{Sc}|${CODES}|(?:[Ee]uro|[Dd]ollar|[Pp]ound)s?|[美欧]?元)$`, 'u');
const SCALE = /^(?:k|m|mn|mm|b|bn|hundred|thousand|\w+illion|lakh|crore|%)s?$|^[百千万亿]/i;
const WRITTEN = new RegExp(
  String.raw`(?<lead>[(\p{sc=Latin}]?)(?<sign>[-−]?)(?<before>(?:[A-Z]{0,3}\p{Sc}|\b(?:${CODES})) ?)?(?<inner>[-−]?)` +
    String.raw`(?<digits>\d(?:[\d.,'’ ]*\d)?)(?<gap> ?)(?<after>\p{Sc}|%|[美欧]?元|\p{L}*)`,
  'gu',
);
const PLAIN_DIGITS = /^(?:\d+|\d{1,3}(?:,\d{3})+)(?:\.\d{1,2})?$/;

/** The text's one amount of money, or else the text itself if it is a number and at most a unit. */
export function amountIn(text: string): Amount | undefined {
  const numbers = [...text.matchAll(WRITTEN)];
  const money = numbers.filter(({ groups }) => groups?.before ?? CURRENCY.test(groups?.after ?? ''));
  const [found, another] = money.length > 0 ? money : numbers.filter(([whole]) => whole === text.trim());
  if (!found || another) return undefined;
  const { lead = '', sign = '', before = '', inner = '', digits = '', gap = '', after = '' } = found.groups ?? {};
  // Brackets may mean a loss, and letters that touch a number make it a name or scale it.
  const isPrefixed = /^[A-Z]+\p{Sc}/u.test(lead + before);
  const isJoined = after !== '' && gap === '' && !CURRENCY.test(after);
  if ((lead && !isPrefixed) || isJoined || SCALE.test(after) || !PLAIN_DIGITS.test(digits)) return undefined;
  const unit = before && !CURRENCY.test(after) ? (lead + before).trim() : `${(lead + before).trim()} ${after}`.trim();
  return { unit, value: (sign || inner ? -1 : 1) * Number(digits.replaceAll(',', '')) };
}

export function totalOf(texts: readonly string[]): string {
  const amounts = texts.flatMap((text) => amountIn(text) ?? []);
  const totals = [...new Set(amounts.map(({ unit }) => unit))].map((unit) => {
    const cents = sum(amounts.filter((amount) => amount.unit === unit).map(({ value }) => Math.round(100 * value)));
    const number = (cents / 100).toLocaleString('en', { minimumFractionDigits: cents % 100 === 0 ? 0 : 2 });
    return /\p{Sc}$/u.test(unit) ? unit + number : `${number} ${unit}`.trim();
  });
  const left = texts.length - amounts.length;
  const leftOut = left > 0 ? `, leaving out ${left} without one plain number` : '';
  return amounts.length > 0
    ? `${totals.join(' and ')}, the sum of ${counted(amounts.length, 'amount')}${leftOut}`
    : `${counted(left, 'passage')}, none with one plain number to add`;
}
