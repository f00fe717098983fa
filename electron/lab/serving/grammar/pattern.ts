// A regular expression as a grammar for the inside of a JSON string.
import { anyOf, Inexpressible, literal, type Rules } from './rules.ts';

const LONGEST_PATTERN = 1000;

/** One thing that matches a single character. */
const SINGLE =
  /^(?:\[(?:\\.|[^\]\\])*\]|\\(?:[pPu]\{[^}]*\}|u[\da-fA-F]{4}|x[\da-fA-F]{2}|[^bBkc1-9])|[^\\^$()|*+?{}])/su;
const QUANTIFIER = /^(?:([*+?])|\{(\d+)(,(\d*))?\})\??/;
const GROUP = /^\((?:\?:|\?<\w+>|(?!\?))/;

/** Those that JSON writes with a backslash, and that are worth writing. */
const ESCAPED = ['"', '\\', '\n', '\t'];

let plainCharacters: string | undefined;

const hex = (code: number): string => `\\u${code.toString(16).padStart(4, '0')}`;

/** JavaScript's own engine says which characters it matches, so no class has to be understood here. */
function characterRule(rules: Rules, single: string): string {
  if (/^[\w ]$/.test(single)) return literal(single);
  // A line break stands in for each character that cannot be written as it is, and parts the runs.
  plainCharacters ??= Array.from({ length: 0xd800 }, (_, code) => String.fromCharCode(code))
    .join('')
    .replace(/[^ !#-[\]-~\xa0-\ud7ff]/g, '\n');
  const runs = [...plainCharacters.matchAll(new RegExp(`(?:(?!\\n)${single})+`, 'gu'))];
  const ranges = runs.map(({ 0: run, index }) => `${hex(index)}-${hex(index + run.length - 1)}`).join('');
  const escapes = ESCAPED.filter((character) => new RegExp(single, 'u').test(character));
  const options = [...(ranges ? [`[${ranges}]`] : []), ...escapes.map((one) => literal(literal(one).slice(1, -1)))];
  if (options.length === 0) throw new Inexpressible(`${single} matches nothing that can be written`);
  return rules.add(anyOf(options));
}

/** Other languages let any punctuation be escaped, and JavaScript's Unicode mode does not. */
const withPlainEscapes = (pattern: string): string =>
  pattern.replace(/\\([ -/:-@[-`{-~])/g, (_, mark: string) => hex(mark.charCodeAt(0)));

/** An end without an anchor takes any further text. */
export function patternRule(rules: Rules, written: string): string {
  if (written.length > LONGEST_PATTERN) throw new Inexpressible(`it has over ${LONGEST_PATTERN} characters`);
  const pattern = withPlainEscapes(written);
  try {
    new RegExp(pattern, 'u');
  } catch {
    throw new Inexpressible('it is no regular expression');
  }
  let rest = pattern;
  const take = (expected: RegExp): RegExpExecArray | null => {
    const match = expected.exec(rest);
    rest = rest.slice(match?.[0].length ?? 0);
    return match;
  };
  const singles = new Map<string, string>();

  function atom(): string {
    if (take(GROUP)) {
      const inside = alternatives(false);
      take(/^\)/);
      return rules.add(inside);
    }
    const single = take(SINGLE)?.[0];
    if (!single) throw new Inexpressible('it has a look-around, a back-reference or an anchor inside it');
    const rule = singles.get(single) ?? characterRule(rules, single);
    singles.set(single, rule);
    return rule;
  }

  function quantified(item: string): string {
    const [found, sign, least, comma, most] = take(QUANTIFIER) ?? [];
    if (!found) return item;
    if (sign) return rules.repeat(item, Number(sign === '+'), sign === '?' ? 1 : Infinity);
    return rules.repeat(item, Number(least), comma ? Number(most || Infinity) : Number(least));
  }

  function alternatives(isOutermost: boolean): string {
    const options: string[] = [];
    do {
      const beyond = (anchor: RegExp): string => (!isOutermost || take(anchor) ? '""' : 'character*');
      const items = [beyond(/^\^/)];
      while (!(isOutermost ? /^\$?(?:\||$)/ : /^[|)]/).test(rest)) items.push(quantified(atom()));
      options.push([...items, beyond(/^\$/)].join(' '));
    } while (take(/^\|/));
    return anyOf(options);
  }

  return rules.add(alternatives(true));
}

const DATE = String.raw`[12]\d{3}-(?:(?:0[1-9]|1[0-2])-(?:0[1-9]|1\d|2[0-8])|(?:0[13-9]|1[0-2])-(?:29|30)|(?:0[13578]|1[02])-31)|(?:19|20)(?:0[48]|[2468][048]|[13579][26])-02-29|2000-02-29`;
const CLOCK = String.raw`(?:[01]\d|2[0-3]):[0-5]\d`;
const TIME = String.raw`${CLOCK}:[0-5]\d(?:\.\d{1,6})?(?:Z|[+-]${CLOCK})`;
const HOST = String.raw`(?:[a-z\d]{1,30}(?:-[a-z\d]{1,15}){0,2}\.){1,3}[a-z]{2,12}`;
const OCTET = String.raw`(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)`;

/** Each takes in the usual values of its format, and no wrong one. */
const UNANCHORED_FORMATS = new Map([
  ['date', DATE],
  ['time', TIME],
  ['date-time', `(?:${DATE})T${TIME}`],
  ['uuid', String.raw`[\da-f]{8}-[\da-f]{4}-[1-8][\da-f]{3}-[89ab][\da-f]{3}-[\da-f]{12}`],
  ['uuid4', String.raw`[\da-f]{8}-[\da-f]{4}-4[\da-f]{3}-[89ab][\da-f]{3}-[\da-f]{12}`],
  ['email', String.raw`[\w+-]{1,30}(?:\.[\w+-]{1,15}){0,2}@${HOST}`],
  ['hostname', HOST],
  ['ipv4', String.raw`${OCTET}(?:\.${OCTET}){3}`],
  ['uri', String.raw`https?://${HOST}(?::[1-9]\d{1,3})?(?:[/?](?:[\w.~/?&=+:@,-]|%[\dA-F]{2}){0,300})?`],
]);

export const FORMATS = new Map([...UNANCHORED_FORMATS].map(([name, pattern]) => [name, `^(?:${pattern})$`]));
/** Every value of every format lies within these. */
export const FORMAT_LENGTHS = { least: 4, most: 1200 };
