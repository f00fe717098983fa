// Undoes what typesetting does to text.

/** Scripts that put no spaces between words, and their punctuation. Korean does put them. */
const UNSPACED = '\\p{scx=Han}\\p{scx=Hiragana}\\p{scx=Katakana}\\u3000-\\u303f\\uff01-\\uff60';
const SPACE_BETWEEN_UNSPACED = new RegExp(
  `(?<=[${UNSPACED}])(?<!·) (?!·)(?=[${UNSPACED}])|(?<=\\p{sc=Han}) (?=[,:;] )| (?=[，。、；：！？）])|(?<=[，。、；！？（]) `,
  'gu',
);
const FIRST_WORD = new RegExp(`^(?:[${UNSPACED}]{1,2}|[^\\s${UNSPACED}]+)`, 'u');
const WORDS = new RegExp(`[${UNSPACED}]{1,2}|[^\\s${UNSPACED}]+`, 'gu');

/** Ligatures, Kangxi radicals, upright punctuation and Arabic letters' shapes. NFKC on all text would also turn m² into m2. */
const PRESENTATION_FORMS = /[\u2e80-\u2fd5\ufb00-\ufdff\ufe10-\ufe19\ufe30-\ufe44\ufe70-\ufefc]/g;
/** Fonts give these radicals for the characters that look the same, and Unicode has no normal form for them. */
const [RADICALS, IDEOGRAPHS] = [
  '⺠⻁⻄⻅⻆⻉⻋⻑⻓⻔⻘⻙⻚⻛⻜⻝⻢⻣⻤⻥⻦⻧⻨⻩⻫⻬⻭⻮⻯⻰⻲',
  '民虎西见角贝车長长门青韦页风飞食马骨鬼鱼鸟卤麦黄斉齐歯齿竜龙亀',
];
/** TeX's older fonts draw an accent before its letter. */
const ACCENTS: Readonly<Record<string, string>> = {
  '´': '\u0301',
  '¨': '\u0308',
  ˆ: '\u0302',
  ˇ: '\u030c',
  '¸': '\u0327',
};

export const normalised = (text: string): string =>
  text
    .replace(PRESENTATION_FORMS, (form) => IDEOGRAPHS[RADICALS.indexOf(form)] ?? form.normalize('NFKC'))
    // Word's bullets, from the Symbol and Wingdings fonts.
    .replace(/[\uf0b7\uf0a7\uf0d8\uf076]/g, '•')
    .replace(/\s+/g, ' ')
    .replace(/[\p{Cc}\p{Cs}\u200b]|\u00ad(?! ?$)/gu, '')
    .normalize('NFC');

export const tidied = (text: string): string =>
  text
    .replace(/\s+/g, ' ')
    .replace(SPACE_BETWEEN_UNSPACED, '')
    .replace(/([´¨ˆˇ¸])([aeiouyczı])/gi, (_, accent: string, letter: string) =>
      `${letter === 'ı' ? 'i' : letter}${ACCENTS[accent]}`.normalize('NFC'),
    )
    .replace(/(?: ?[.·]){6,} ?/g, ' … ')
    .trim();

export const raised = (digits: string): string => digits.replace(/\d/g, (digit) => '⁰¹²³⁴⁵⁶⁷⁸⁹'.charAt(Number(digit)));

/** The least that a line can be broken after. */
export const firstWord = (text: string): string => FIRST_WORD.exec(text)?.[0] ?? '';
export const wordCount = (text: string): number => text.match(WORDS)?.length ?? 0;

export const endsSentence = (text: string): boolean => /[.!?:。！？：]["'”’」』)）\]⁰¹²³⁴-⁹]*$/u.test(text.slice(-8));
export const startsMidSentence = (text: string): boolean => /^[\p{Ll}\p{Lo}]/u.test(text);

/** A bullet, or the number of an item or a clause. */
export const startsWithMarker = (text: string): boolean =>
  /^(?:[•◦▪■●○‣⁃►✓☐☒]|[⁰¹²³⁴-⁹]+ ?\p{L}|\d{1,2}、|(?:[-–—*·]|\(?(?:\d{1,3}|[a-z]|[ivx]{1,4})[.)]|\d{1,2}(?:\.\d{1,2})+\.?|\[(?:\d{1,3}|[x ])\])(?: |$))/u.test(
    text,
  );

export const isMarker = (text: string): boolean => !text.includes(' ') && text.length < 10 && startsWithMarker(text);

export type Join = (before: string, after: string) => string;

/** Joins wrapped lines. The rest of the document says whether a hyphen at the break belongs to the word. */
export function lineJoiner(texts: Iterable<string>): Join {
  const known = new Set<string>();
  let wasBroken = false;
  for (const text of texts) {
    const words = text.toLowerCase().match(/\p{L}+(?:-\p{L}+)*/gu) ?? [];
    const isBroken = /[-‐\u00ad] ?$/.test(text);
    for (const word of words.slice(wasBroken ? 1 : 0, isBroken ? -1 : undefined)) known.add(word);
    wasBroken = isBroken;
  }
  const keepsHyphen = (head: string, tail: string): boolean => {
    if (known.has(head + tail)) return false;
    if (known.has(`${head}-${tail}`) || `${head}${tail}`.includes('-') || /^(self|well|non|half)$/.test(head))
      return true;
    return [head, tail].every((part) => part.length > 3 && (known.has(part) || /...(al|ful|ous)ly$/.test(part)));
  };
  return (before, after) => {
    const end = before.slice(-60);
    if (end.endsWith('\u00ad')) return before.slice(0, -1) + after;
    if (/(?:https?:|(?:\/\/|www\.)\S*[-._=?&])$/.test(end) && /^[a-z\d/]/.test(after)) return before + after;
    const [head, tail] = [/([\p{L}-]*\p{L})[-‐]$/u.exec(end)?.[1], /^\p{Ll}[\p{L}-]*/u.exec(after)?.[0]];
    if (head && tail && !keepsHyphen(head.toLowerCase(), tail.toLowerCase())) return before.slice(0, -1) + after;
    const isTight =
      /\S[-‐–—/]$/.test(end) ||
      !`${end.slice(-1)} ${after.charAt(0)}`.replace(SPACE_BETWEEN_UNSPACED, '').includes(' ');
    return before + (isTight ? '' : ' ') + after;
  };
}
