// A model's words may stand in quotation marks only if they are in the source.

const PAIRS = ['""', '“”', '„“', '””', '«»', '»«', '‹›', '「」', '『』', '〝〞', '＂＂'];

/** Each form catches its opening mark, its words and its closing mark, which is empty if the line ends first. */
const QUOTATION = new RegExp(
  [
    // After a digit, a straight mark stands for inches.
    ...PAIRS.map(
      ([open = '', close = '']) => `${open === '"' ? '(?<!\\d)' : ''}(${open})([^${close}\\n]*)(${close}|$)`,
    ),
    // Within a word, a single mark is an apostrophe.
    `((?<![\\p{sc=Latin}\\p{sc=Cyrillic}\\p{sc=Greek}\\p{N}])['‘])((?:[^'’\\n]|['’](?=\\p{sc=Latin}))*)(['’]|$)`,
  ].join('|'),
  'gmu',
);

/** The marks of a block quotation, and of a citation, which only code may write. `> 5` and `a[1]` are neither. */
const FORGED = /^ *(?:> *)+(?![ >\d])|(?:^| |(?<=[.。!?]))(?:\[\d+(?:, ?\d+)*\])+/gm;
const MAY_BECOME_FORGED = /^[ >]*$(?![^])| ?(?:\[[\d, [\]]*)?$(?![^])/m;

const normalised = (text: string): string =>
  text
    .normalize('NFKC')
    .toLowerCase()
    .replace(/['‘’"“”]/g, "'")
    .replace(/[‐-―]/g, '-')
    .replace(/\s+/g, ' ');

const WITHIN_WORD = /^(?:[\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}\p{N}]{2})/u;

/** Whether cutting there would part a word, as in un|lawful, or a number, as in 1|,450. */
const parts = (text: string, place: number): boolean =>
  place > 0 &&
  (WITHIN_WORD.test(text.slice(place - 1, place + 1)) ||
    /^\d[.,]\d/.test(text.slice(place - 1, place + 2)) ||
    /^\d[.,]\d/.test(text.slice(Math.max(0, place - 2), place + 1)));

/** White space, case and the shape of marks may differ. Nothing may be left out, since that could be a "not". */
export function sourceOf(texts: () => readonly string[]): (quotation: string) => boolean {
  let sources: string[] | undefined;
  return (quotation) => {
    const words = normalised(quotation).replace(/^[\s.]+|[\s.,;:!?。]+$/g, '');
    return (sources ??= texts().map(normalised)).some((source) => {
      for (let start = words ? source.indexOf(words) : -1; start >= 0; start = source.indexOf(words, start + 1))
        if (!parts(source, start) && !parts(source, start + words.length)) return true;
      return false;
    });
  };
}

export function withTrueQuotations(reply: string, isInSource: (quotation: string) => boolean): string {
  const checked = (text: string): string =>
    text.replace(QUOTATION, (whole: string, ...groups: unknown[]) => {
      const [, words = '', closing] = groups.filter((group) => typeof group === 'string');
      return closing && isInSource(words) ? whole : checked(words);
    });
  return checked(reply.replace(FORGED, ''));
}

/** Passes a reply on as it arrives, holding back a quotation until it is closed and checked. */
export function quotationGuard(isInSource: (quotation: string) => boolean, onText: (text: string) => void) {
  let [reply, sent] = ['', 0];
  const sendUpTo = (end: number): void => {
    const checked = withTrueQuotations(reply.slice(0, end), isInSource);
    if (checked.length > sent) onText(checked.slice(sent));
    sent = Math.max(sent, checked.length);
  };
  return {
    add(text: string): void {
      reply += text;
      const settled = reply.slice(0, reply.search(MAY_BECOME_FORGED));
      const last = [...settled.matchAll(QUOTATION)].at(-1);
      sendUpTo(last && last.index + last[0].length === settled.length ? last.index : settled.length);
    },
    finish: (): void => sendUpTo(reply.length),
  };
}
