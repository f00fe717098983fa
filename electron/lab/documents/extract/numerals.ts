// The ways in which lists are numbered, by the names that Word gives them.
import { at } from '../../../../native/numbers.ts';

const ROMAN = Object.entries({
  m: 1000,
  cm: 900,
  d: 500,
  cd: 400,
  c: 100,
  xc: 90,
  l: 50,
  xl: 40,
  x: 10,
  ix: 9,
  v: 5,
  iv: 4,
  i: 1,
});
const LATIN = 'abcdefghijklmnopqrstuvwxyz';
const RUSSIAN = 'абвгдежзиклмнопрстуфхцчшщыэюя';
const HAN_DIGITS = '〇一二三四五六七八九';
const UNITS =
  `zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen
  eighteen nineteen`.split(/\s+/);
const TENS = 'twenty thirty forty fifty sixty seventy eighty ninety'.split(' ');
const IRREGULAR_ORDINALS: Readonly<Record<string, string>> = {
  one: 'first',
  two: 'second',
  three: 'third',
  five: 'fifth',
  eight: 'eighth',
  nine: 'ninth',
  twelve: 'twelfth',
};
/** Above it, every kind is written in digits. */
const LARGEST = 3999;

function roman(count: number): string {
  let text = '';
  for (const [letters, value] of ROMAN) for (; count >= value; count -= value) text += letters;
  return text;
}

/** After z, Word goes on with aa, bb, cc. */
const repeating = (letters: string) => (count: number) =>
  letters.charAt((count - 1) % letters.length).repeat(Math.ceil(count / letters.length));

const cycling = (letters: string) => (count: number) => letters.charAt((count - 1) % letters.length);

const upTo = (last: number, first: string) => (count: number) =>
  count > last ? String(count) : String.fromCharCode(first.charCodeAt(0) + count - 1);

const digitsIn = (digits: string) => (count: number) =>
  String(count).replace(/\d/g, (digit) => digits.charAt(Number(digit)));

function inWords(count: number): string {
  if (count < 20) return at(UNITS, count);
  if (count < 100) return at(TENS, Math.floor(count / 10) - 2) + (count % 10 ? `-${inWords(count % 10)}` : '');
  const [size, name] = count < 1000 ? [100, 'hundred'] : [1000, 'thousand'];
  return `${inWords(Math.floor(count / size))} ${name}${count % size ? ` ${inWords(count % size)}` : ''}`;
}

const capitalised = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

/** As in 一百零五, with the zero that Chinese says and Japanese does not. */
const counting = (zero: string) => (count: number) =>
  String(count)
    .replace(/\d/g, (digit, place: number, all: string) =>
      digit === '0' ? '0' : HAN_DIGITS.charAt(Number(digit)) + ' 十百千'.charAt(all.length - 1 - place).trim(),
    )
    .replace(/0+$/, '')
    .replace(/0+/, zero)
    .replace(zero ? /^一(?=十)/ : /一(?=[十百千])/g, '');

const KINDS = new Map(
  Object.entries<(count: number) => string>({
    decimalZero: (count) => String(count).padStart(2, '0'),
    lowerRoman: roman,
    upperRoman: (count) => roman(count).toUpperCase(),
    lowerLetter: repeating(LATIN),
    upperLetter: repeating(LATIN.toUpperCase()),
    russianLower: repeating(RUSSIAN),
    russianUpper: repeating(RUSSIAN.toUpperCase()),
    chicago: repeating('*†‡§'),
    ordinal: (count) =>
      String(count) + ((Math.floor(count / 10) % 10 === 1 ? undefined : ['th', 'st', 'nd', 'rd'][count % 10]) ?? 'th'),
    cardinalText: (count) => capitalised(inWords(count)),
    ordinalText: (count) =>
      capitalised(
        inWords(count).replace(/\w+$/, (word) => IRREGULAR_ORDINALS[word] ?? `${word.replace(/y$/, 'ie')}th`),
      ),
    decimalFullWidth: digitsIn('０１２３４５６７８９'),
    thaiNumbers: digitsIn('๐๑๒๓๔๕๖๗๘๙'),
    ideographDigital: digitsIn(HAN_DIGITS),
    chineseCounting: (count) => (count < 100 ? counting('零') : digitsIn(HAN_DIGITS))(count),
    chineseCountingThousand: counting('零'),
    taiwaneseCountingThousand: counting('零'),
    japaneseCounting: counting(''),
    decimalEnclosedCircle: upTo(20, '①'),
    decimalEnclosedCircleChinese: upTo(10, '①'),
    ideographTraditional: (count) => '甲乙丙丁戊己庚辛壬癸'[count - 1] ?? String(count),
    aiueoFullWidth: cycling(
      'アイウエオカキクケコサシスセソタチツテトナニヌネノハヒフヘホマミムメモヤユヨラリルレロワヲン',
    ),
    ganada: cycling('가나다라마바사아자차카타파하'),
  }),
);

/** A kind that is not known is written in digits. */
export function numeral(count: number, kind = 'decimal'): string {
  if (kind === 'none') return '';
  const inRange = count <= LARGEST && count >= (kind === 'decimalZero' ? 0 : 1);
  return (inRange ? KINDS.get(kind)?.(count) : undefined) ?? String(count);
}
