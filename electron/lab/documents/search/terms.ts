// Turns text into the terms that a search compares.
import { stem } from 'porter2';

/** Written without spaces, or, in Korean, with particles joined to their words. */
const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}ー\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}`;
const LETTER = String.raw`[[\p{L}\p{M}]--[${UNSPACED}]]`;
const WORD = new RegExp(String.raw`[${UNSPACED}]+|\p{N}+(?:[.,]\p{N}+)*|${LETTER}+(?:['’]${LETTER}+)?`, 'gv');
const IS_UNSPACED = new RegExp(`^[${UNSPACED}]`, 'v');

/** Accents, and the vowel signs of Hebrew and Arabic, which writers may leave out. Other scripts' marks are letters. */
const OPTIONAL_MARK = /[\u0300-\u036F\u0591-\u05C7\u064B-\u065F\u0670]|\u0640/g;
const PLAIN_LETTERS: Readonly<Record<string, string>> = {
  ß: 'ss',
  æ: 'ae',
  œ: 'oe',
  ø: 'o',
  ł: 'l',
  đ: 'd',
  ı: 'i',
  ς: 'σ',
};

const STOP_WORDS = new Set(
  `a about an and any are as at be been but by can could did do does for from had has have he her his how i if in into is it
  its me my of on or our say says she should so tell than that the their them then there these they this those to was we were
  what when where which who whom whose why will with would you your`
    .split(/\s+/)
    .map(stem),
);

/** Each two neighbouring characters, which finds any word without a dictionary. A Han character is a word by itself too. */
function pairsOf(run: string): string[] {
  const characters = run.match(/.\p{M}*/gu) ?? [];
  return characters.flatMap((character, index) => [
    ...(characters.length === 1 || /\p{sc=Han}/u.test(character) ? [character] : []),
    ...(index > 0 ? [`${characters[index - 1]}${character}`] : []),
  ]);
}

function folded(word: string): string {
  const plain = word
    .toLowerCase()
    .normalize('NFD')
    .replace(OPTIONAL_MARK, '')
    .replace(/[ßæœøłđıς]/g, (letter) => PLAIN_LETTERS[letter] ?? letter);
  return /^[a-z]+$/.test(plain) ? stem(plain) : plain;
}

function termsOfWord(word: string): string[] {
  if (IS_UNSPACED.test(word)) return pairsOf(word);
  if (/^\p{N}/u.test(word))
    return [
      ...new Set([
        word.replace(/,(?=\d{3}\b)/g, ''),
        ...word.split(/,(?!\d{3}\b)/).map((part) => part.replaceAll(',', '')),
      ]),
    ];
  // English endings, and the elided words of French and Italian.
  const bare = word.replace(/['’](?:s|t|d|m|ll|re|ve)$|^(?:[cdjlmnst]|qu|\p{L}*ll)['’]/giu, '').replace(/['’]/, '');
  const parts = bare.split(/(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})/u);
  return (parts.length > 1 ? [bare, ...parts] : parts).filter(Boolean).map(folded);
}

/** Gives a function from text to its terms, in order. It remembers the words that it has met. */
export function termReader(): (text: string) => string[] {
  const known = new Map<string, string[]>();
  return (text) => {
    const terms: string[] = [];
    for (const word of text
      .normalize('NFKC')
      .replace(/[\u00AD\u200B\u2060]/g, '')
      .match(WORD) ?? []) {
      let own = known.get(word);
      if (!own) known.set(word, (own = termsOfWord(word)));
      for (const term of own) terms.push(term);
      if (known.size > 200_000) known.clear();
    }
    return terms;
  };
}

/** Without the words that every question has, unless it has no others. */
export function queryTerms(query: string): string[] {
  const terms = [...new Set(termReader()(query))];
  const telling = terms.filter((term) => !STOP_WORDS.has(term));
  return telling.length > 0 ? telling : terms;
}
