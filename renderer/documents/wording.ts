import type { LibraryFile, Mode } from '../../electron/api/contract.ts';
import { count, counted, duration, fileName, percent } from '../shared/format.ts';
import { forWindow } from '../shared/messages.ts';
import { STRATEGIES } from './research/wording.ts';

export const MODES: Readonly<Record<Mode | 'auto', { readonly title: string; readonly text: string }>> = {
  auto: { title: 'Auto', text: 'Chooses by the question, the length of the text and the memory.' },
  search: { title: 'Search', text: 'Reads only the passages that match best.' },
  sweep: { title: 'Sweep', text: 'Reads every passage and keeps the evidence. For lists, counts and summaries.' },
  whole: { title: 'Whole', text: 'Holds all the text at once. Later questions are quick.' },
  memory: { title: 'Memory', text: 'Reads from first to last, keeping notes. For large or trained models.' },
  research: {
    title: 'Research',
    text: 'Searches again and again, by what it has found. For questions of several steps.',
  },
};

/** This screen has no choice of encoding, and a button for the command. */
export const plainly = (message: string): string =>
  forWindow(
    message
      .replace(/,? or (?:use|name its encoding with) --encoding/, '')
      .replace('"whetstone train --agent memory"', '“Train a reader”')
      .replace(/run "whetstone web on .*--tools/, 'choose Research under “Read” to turn it on, or to go without')
      .replace('--agent iterative or resum', `“${STRATEGIES.iterative.title}” or “${STRATEGIES.resum.title}”`),
  );

const small = new Intl.NumberFormat('en', { style: 'percent', maximumSignificantDigits: 1 });

/** Rounded as in an answer's own words: only all is 100%, and only nothing is 0%. */
export const share = (part: number): string =>
  part < 0.01 ? small.format(part) : percent(part < 1 ? Math.min(part, 0.99) : 1);

export const about = (seconds: number): string => `about ${duration(Math.max(1, seconds))}`;

const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 });

export const tokens = (value: number): string => `${compact.format(Math.round(value))} tokens`;

export const factsOf = ({ pages, tokens: size, scanned }: LibraryFile): string =>
  [pages > 0 && counted(pages, 'page'), tokens(size), scanned.length > 0 && `${count(scanned.length)} by OCR`]
    .filter(Boolean)
    .join(' · ');

export const sizeOf = (files: readonly LibraryFile[]): string =>
  `${counted(files.length, 'file')} · ${tokens(files.reduce((sum, file) => sum + file.tokens, 0))}`;

export function placeOf({ name, page, url }: { name: string; page?: number; url?: string }): string {
  if (url) return name === url ? url : `${name} (${url})`;
  return page ? `${name}, page ${page}` : name;
}

/** An answer as runs of text and the citations that its markers point to, from 0. Any other bracket stays text. */
export function withMarkers(answer: string, citations: number): (string | number)[] {
  return answer.split(/(?<=(?:^|\s)(?:\[\d+\])*)(\[[1-9]\d*\])/).flatMap<string | number>((part, index) => {
    const number = index % 2 === 1 ? Number(part.slice(1, -1)) : Infinity;
    return number <= citations ? number - 1 : part || [];
  });
}

/** For a library made by a drop: the name of the one file or folder, or of the folder that holds the first. */
export function nameFor(paths: readonly string[], taken: readonly string[]): string {
  const first = (paths[0] ?? '').replace(/[/\\]+$/, '');
  const own =
    paths.length > 1 ? fileName(first.replace(/[/\\][^/\\]*$/, '')) : fileName(first).replace(/(?<=.)\.[a-z]\w*$/i, '');
  const base = own.slice(0, 90).trim() || 'Documents';
  const isTaken = (name: string) => taken.some((one) => one.localeCompare(name, 'en', { sensitivity: 'accent' }) === 0);
  let name = base;
  for (let number = 2; isTaken(name); number++) name = `${base} ${number}`;
  return name;
}
