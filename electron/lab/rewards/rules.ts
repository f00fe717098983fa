/** Scores an answer against its reference, from 0 to 1. */
export type Rule = (answer: string, reference: string) => number;

const fold = (text: string): string => text.normalize('NFKC').toLowerCase();

/**
 * Ignores case, spacing, a leading article and the punctuation of sentences, but not what changes a value:
 * "-1.5" is not "15", "C#" is not "C", and "A" is not nothing.
 */
function canonical(text: string): string {
  const bare = fold(text).replace(
    /(?<![\p{L}\p{N}])[-.](?=\d)|(?<=\d)[-.,:/](?=\d)|[#%]|(\p{P})/gu,
    (kept, mark?: string) => (mark ? ' ' : kept),
  );
  return (bare.trim() || fold(text).trim()).replace(/\s+/g, ' ').replace(/^(?:a|an|the) /, '');
}

const UNSPACED = /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}\p{Script=Thai}]/gu;

/** Scripts that write no spaces count a character as a word. */
export const wordsOf = (text: string): string[] => text.replace(UNSPACED, ' $& ').split(/\s+/).filter(Boolean);

const exact: Rule = (answer, reference) => Number(canonical(answer) === canonical(reference));

/** The reference, as whole words, anywhere in the answer. */
const contains: Rule = (answer, reference) => {
  const spaced = (text: string): string => ` ${wordsOf(canonical(text)).join(' ')} `;
  return Number(reference.trim() !== '' && spaced(answer).includes(spaced(reference)));
};

/** SQuAD's F1 over words, with HotpotQA's rule that yes and no earn no partial credit. */
const f1: Rule = (answer, reference) => {
  const words = (text: string): string[] =>
    wordsOf(fold(text).replace(/[!-/:-@[-`{-~\p{P}]/gu, '')).filter((word) => !['a', 'an', 'the'].includes(word));
  const [given, wanted] = [words(answer), words(reference)];
  if (given.length === 0 || wanted.length === 0) return exact(answer, reference);
  const texts = [given.join(' '), wanted.join(' ')];
  if (texts[0] !== texts[1] && texts.some((text) => ['yes', 'no', 'noanswer'].includes(text))) return 0;
  const unmatched = new Map<string, number>();
  for (const word of wanted) unmatched.set(word, (unmatched.get(word) ?? 0) + 1);
  const shared = given.filter((word) => {
    const left = unmatched.get(word) ?? 0;
    unmatched.set(word, left - 1);
    return left > 0;
  });
  return (2 * shared.length) / (given.length + wanted.length);
};

export const RULES = { exact, contains, f1 };
