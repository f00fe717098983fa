// Cuts text at sentence ends. Sizes are guessed from the characters, so that one cut serves every model.
import type { Corpus, Range, Span } from './document.ts';

/** Longer ones, such as a table without line breaks or minified code, are cut at a space if there is one. */
const LONGEST_SENTENCE = 200;
/** In characters. Nobody wraps text so wide, so such a line is a paragraph. */
const WIDEST_LINE = 160;

const SENTENCE_END = /\n|[.!?…]["'”’)\]]*(?=\s)|[。！？；؟।॥]["”’」』）]*/gu;
/** A full stop after these does not end a sentence: an initial, a title, a clause's number. */
const NOT_AN_END =
  /(?:(?:^|[\s(.])(?:\p{L}|Mrs?|Ms|Dr|Prof|St|Nos?|Nr|Art|Sec|Fig|Vol|vs|cf|pp|approx|al|Jan|Feb|Aug|Sept?|Oct|Nov|Dec)|^\s*[\d.]+|^\s*[ivxIVX]+)\.$/u;

function tokensOfCharacter(code: number): number {
  if (code >= 0x2e80) return 1;
  if (code >= 0x80) return 0.5;
  if (code >= 48 && code <= 57) return 1;
  return code === 32 || ((code | 32) >= 97 && (code | 32) <= 122) ? 0.21 : 0.8;
}

/** About what a byte-pair vocabulary makes of it. */
export function estimateTokens(text: string, { start, end }: Range = { start: 0, end: text.length }): number {
  let tokens = 0;
  for (let index = start; index < end; index++) tokens += tokensOfCharacter(text.charCodeAt(index));
  return tokens;
}

const isSpace = (character: string | undefined): boolean => character?.trim() === '';

function* withinLimit(text: string, { start, end }: Range): Generator<Range> {
  for (;;) {
    while (start < end && isSpace(text[start])) start++;
    if (start >= end) return;
    let cut = start;
    for (let tokens = 0; cut < end && tokens < LONGEST_SENTENCE; cut++)
      tokens += tokensOfCharacter(text.charCodeAt(cut));
    if (cut < end) {
      const space = text.slice(start, cut).lastIndexOf(' ');
      if (space > (cut - start) / 2) cut = start + space;
      else if ((text.codePointAt(cut - 1) ?? 0) > 0xffff) cut--;
    }
    let last = cut;
    while (isSpace(text[last - 1])) last--;
    yield { start, end: last };
    start = cut;
  }
}

/** Whether a line was only broken to fit a width, as in a plain text file or an e-mail. */
function isWrapped(text: string, lineBreak: number): boolean {
  const line =
    text
      .slice(Math.max(0, lineBreak - WIDEST_LINE), lineBreak)
      .split('\n')
      .at(-1) ?? '';
  const next = text.slice(lineBreak + 1, lineBreak + 40);
  const isProse = line.length >= 45 && line.length < WIDEST_LINE && !/[|\t={}]|[.!?:;]\s*$/.test(line);
  return isProse && /^ *(?![a-z][.)] )(?:["“(`[]?\p{L}|[`$€£]|\d[\d,.]*(?<!\.) \p{Ll})/u.test(next);
}

/** Every character but white space lies in exactly one. */
export function sentencesOf(text: string, within: Range = { start: 0, end: text.length }): Range[] {
  const part = text.slice(within.start, within.end);
  const sentences: Range[] = [];
  let start = 0;
  const close = (end: number): void => {
    for (const one of withinLimit(text, { start: within.start + start, end: within.start + end })) sentences.push(one);
    start = end;
  };
  for (const { 0: mark, index } of part.matchAll(SENTENCE_END)) {
    const end = index + mark.length;
    if (mark === '\n' && isWrapped(part, index)) continue;
    const goesOn =
      /^ +\p{Ll}/u.test(part.slice(end, end + 4)) || NOT_AN_END.test(part.slice(Math.max(start, end - 12), end));
    if (!mark.startsWith('.') || !goesOn) close(end);
  }
  close(part.length);
  return sentences;
}

/** Runs of whole sentences, of about this many tokens. With `overlap`, each begins with the last of the one before. */
export function passagesOf(text: string, tokens: number, { overlap = false } = {}): Range[] {
  const passages: Range[] = [];
  let open: (Range & { tokens: number }) | undefined;
  let previous: typeof open;
  for (const sentence of sentencesOf(text)) {
    const size = estimateTokens(text, sentence);
    if (open && open.tokens + size > tokens) {
      passages.push({ start: open.start, end: open.end });
      open = overlap && previous && previous.tokens <= tokens / 4 && previous.start > open.start ? previous : undefined;
    }
    open = { start: open?.start ?? sentence.start, end: sentence.end, tokens: (open?.tokens ?? 0) + size };
    previous = { ...sentence, tokens: size };
  }
  return open ? [...passages, { start: open.start, end: open.end }] : passages;
}

export const cutCorpus = ({ documents }: Corpus, ...size: [tokens: number, options?: { overlap?: boolean }]): Span[] =>
  documents.flatMap(({ text }, document) => passagesOf(text, ...size).map((range) => ({ document, ...range })));
