// A model's words may stand in quotation marks only if they are in the source.

const PAIRS = ['""', '“”', '„“', '«»', '「」', '『』'];

/** Each form catches its opening mark, its words and its closing mark, which is empty if the line ends first. */
const QUOTATION = new RegExp(
  [
    // After a digit, a straight mark stands for inches.
    ...PAIRS.map(
      ([open = '', close = '']) => `${open === '"' ? '(?<!\\d)' : ''}(${open})([^${close}\\n]*)(${close}|$)`,
    ),
    // Within a word, a single mark is an apostrophe.
    `(?<![\\p{L}\\p{N}])(['‘])((?:[^'’\\n]|['’](?=\\p{L}))*)(['’]|$)`,
  ].join('|'),
  'gmu',
);

/** The marks of a block quotation, and numbers in brackets, which only code may write. */
const FORGED = /^ *(?:> *)+| ?\[\d+(?:, ?\d+)*\]/gm;
const MAY_BECOME_FORGED = /^[ >]*$(?![^])| ?(?:\[[\d, ]*)?$(?![^])/m;

const normalised = (text: string): string =>
  text
    .normalize('NFKC')
    .toLowerCase()
    .replace(/['‘’"“”]/g, "'")
    .replace(/[‐-―]/g, '-')
    .replace(/\s+/g, ' ');

/** White space, case and the shape of marks may differ, and an ellipsis may stand for words left out. */
export function sourceOf(texts: () => readonly string[]): (quotation: string) => boolean {
  let sources: string[] | undefined;
  return (quotation) => {
    const pieces = normalised(quotation)
      .split('...')
      .map((piece) => piece.replace(/^\s+|[\s.,;:!?。]+$/g, ''));
    return (sources ??= texts().map(normalised)).some((source) => {
      let from = 0;
      return pieces.every((piece) => {
        const start = source.indexOf(piece, from);
        from = start + piece.length;
        return start >= 0;
      });
    });
  };
}

export function withTrueQuotations(reply: string, isInSource: (quotation: string) => boolean): string {
  const checked = (text: string): string =>
    text.replace(QUOTATION, (whole: string, ...groups: unknown[]) => {
      const [, words = ''] = groups.filter((group) => typeof group === 'string');
      return isInSource(words) ? whole : checked(words);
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
