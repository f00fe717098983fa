// Numbers as people and models write them.

const DIGITS = String.raw`(?:(?:[1-9]\d{0,2}(?:(?:,|\{,\}|,\\!|\\,|[\u00a0\u2009\u202f])\d{3})+(?!\d)|\d+)(?:\.\d+)?|\.\d+)`;
const SIGN = String.raw`[-−–]`;
const POWER = String.raw`(?:[eE]|\s?(?:\\times|\\cdot|[×x*])\s?10\^\{?)(?<power>(?:${SIGN}|\+)?\d{1,3})\}?`;
const NUMBER = new RegExp(
  [
    // After a word, a digit or a bracket, a dash is a hyphen or a subtraction.
    String.raw`(?:(?<![\p{Script=Latin}\d)%])(?<minus>${SIGN})(?:\\?\p{Sc})?)?(?<![\p{Script=Latin}\d.])`,
    String.raw`(?:(?:(?<whole>\d+) ?(?=\\)|(?<spaced>\d+) (?=\d{1,2}/\d{1,2}(?!\d)))?`,
    String.raw`(?:\\[dt]?frac\{(?<over>-?${DIGITS})\}\{(?<under>${DIGITS})\}|(?<top>${DIGITS}) ?[/⁄] ?(?<bottom>${DIGITS}))`,
    String.raw`|(?<plain>${DIGITS})(?:${POWER})?)`,
    String.raw`(?:\s?(?<percent>\\?%|per ?cent\b)| (?<scale>thousand|million|billion|trillion)\b)?`,
  ].join(''),
  'gu',
);
const SCALES: Readonly<Record<string, number>> = { thousand: 3, million: 6, billion: 9, trillion: 12 };

/** Around a number that is only a piece of a value, as in 2^3, cm^2, 2\pi or \sqrt{2}. */
const PIECE = { before: /(?:[\^_√]|\\sqrt)[{(]?$|\}\{$|frac\{$/, after: /^\s?(?:[\^√π]|\\(?:sqrt|pi)\b)/ };

export interface WrittenNumber {
  /** Without separators or needless zeros, so that equal numbers are mostly equal text. */
  readonly text: string;
  /** Of 50%, it is 50. */
  readonly value: number;
  readonly isPercent: boolean;
}

function bare(digits: string): string {
  const [whole = '', decimals = ''] = digits.replace(/[^\d.]/g, '').split('.');
  const kept = /^\d*[1-9]/.exec(decimals)?.[0];
  return (whole.replace(/^0+/, '') || '0') + (kept ? `.${kept}` : '');
}

function read(groups: Partial<Record<string, string>>): WrittenNumber {
  const { minus, plain = '', power = '0', scale = '', percent } = groups;
  const [whole, top, bottom] = [
    groups.whole ?? groups.spaced,
    groups.over ?? groups.top,
    groups.under ?? groups.bottom,
  ];
  const exponent = Number(power.replace(/[−–]/, '-')) + (SCALES[scale] ?? 0);
  const isFraction = top !== undefined && bottom !== undefined;
  const size = isFraction
    ? (Number(whole ?? 0) + Number(bare(top)) / Number(bare(bottom))) * 10 ** exponent
    : Number(`${bare(plain)}e${exponent}`);
  const written = isFraction ? `${whole ? `${whole} ` : ''}${bare(top)}/${bare(bottom)}` : bare(plain);
  const isNegative = size !== 0 && Boolean(minus) !== Boolean(top?.startsWith('-'));
  return {
    text: `${isNegative ? '-' : ''}${exponent === 0 ? written : size}${percent ? '%' : ''}`,
    value: isNegative ? -size : size,
    isPercent: Boolean(percent),
  };
}

export function numbersIn(text: string): WrittenNumber[] {
  const ascii = text.replace(/[０-９％]/g, (wide) => wide.normalize('NFKC'));
  return [...ascii.matchAll(NUMBER)]
    .filter(({ 0: found, index }) => {
      const [before, end] = [ascii.slice(Math.max(0, index - 8), index), index + found.length];
      return !PIECE.before.test(before) && !PIECE.after.test(ascii.slice(end, end + 8));
    })
    .map(({ groups = {} }) => read(groups));
}

/** What floating point loses, as between 0.1 and 10%. */
const ROUNDING = 4 * Number.EPSILON;

/** Where only one of the two is in per cent, 50% is both 50 and 0.5. */
export function isNear(given: WrittenNumber, wanted: WrittenNumber, { tolerance = 0, margin = 0 } = {}): boolean {
  if (!Number.isFinite(given.value) || !Number.isFinite(wanted.value)) return false;
  const isWhole = ({ text }: WrittenNumber): boolean => /^-?\d+$/.test(text);
  // Long whole numbers differ by less than a float can tell.
  if (!tolerance && !margin && isWhole(given) && isWhole(wanted)) return given.text === wanted.text;
  const size = Math.abs(wanted.value);
  const allowed = Math.max(tolerance * size, margin) + ROUNDING * size;
  const scales = given.isPercent === wanted.isPercent ? [1] : [1, given.isPercent ? 0.01 : 100];
  return scales.some((scale) => Math.abs(scale * given.value - wanted.value) <= allowed);
}
