// The facts of a document's own tables, which need no model.
import { at } from '../../../../native/numbers.ts';
import type { Span } from '../../documents/document.ts';
import type { Passage, Passages } from '../passages.ts';
import { bare } from '../phrases.ts';
import { factOf, type Fact } from './fact.ts';
import { isName, valueOf, YEAR } from './values.ts';

/** How far above a row of Markdown its header is looked for, in characters. */
const LONGEST_TABLE = 20_000;
const RULE = /^\|?[ :|-]*-[ :|-]*$/;

interface Cell {
  readonly name: string;
  readonly text: string;
}

const split = (line: string): string[] =>
  line
    .trim()
    .replace(/^\||\|$/g, '')
    .split('|')
    .map(bare);

/** The readers of other formats put each column's name before its cell. Markdown has them in a header. */
function cellsOf(text: string, { start, end }: Span): Cell[] {
  const cells = split(text.slice(start, end));
  const named = cells.flatMap((cell) => {
    const [, name, value] = /^([^:]+): (.+)$/.exec(cell) ?? [];
    return name && value ? { name, text: value } : [];
  });
  if (named.length >= Math.max(1, cells.length - 1))
    return named.length < cells.length ? [{ name: '', text: at(cells, 0) }, ...named] : named;
  const above = text
    .slice(Math.max(0, start - LONGEST_TABLE), start)
    .trimEnd()
    .split('\n');
  const stop = above.findLastIndex((line) => RULE.test(line.trim()) || !line.includes('|'));
  const names = above[stop]?.includes('|') ? split(above[stop - 1] ?? '') : [];
  return names.length === cells.length ? cells.map((cell, column) => ({ name: at(names, column), text: cell })) : [];
}

const isYear = (text: string): boolean => new RegExp(`^${YEAR.source}$`).test(text);
const holdsYears = ({ name, text }: Cell): boolean => isYear(text) && /^(?:fiscal )?year$|^fy$|^$/i.test(name);

/** "Revenue (€ million)" lends its unit to each bare number below it. */
function withUnit(name: string, text: string): { measure: string; object: string } {
  const [, measure = name, unit] = /^(.+?) ?\((?:in )?(.+)\)$/.exec(name) ?? [];
  if (!unit || !/^[-−]?[\d.,]+$/.test(text)) return { measure: name, object: text };
  const [, money, scale = ''] = /^(\p{Sc}|EUR|USD|GBP) ?(.*)$/u.exec(unit) ?? [];
  return { measure, object: money ? `${money}${text} ${scale.replace(/s$/, '')}`.trim() : `${text} ${unit}` };
}

function factsOfRow(cells: readonly Cell[], title: string | undefined, passage: Passage, quote: Span): Fact[] {
  const [label, yearCell] = [cells[0] && isName(cells[0].text) ? cells[0] : undefined, cells.find(holdsYears)];
  return cells.flatMap((cell) => {
    if (cell === label || cell === yearCell || !cell.text) return [];
    // Where years head the columns, the rows are the measures of whatever the heading names.
    const isByYear = isYear(cell.name);
    const subject = isByYear || !label ? title : label.text;
    const [inName] = isByYear ? [cell.name] : (YEAR.exec(cell.name) ?? []);
    const name = isByYear ? label?.text : cell.name.replace(YEAR, '').replace(/ +/g, ' ').trim();
    if (!subject || !name) return [];
    const { measure, object } = withUnit(name, cell.text);
    const year = valueOf(object).kind === 'amount' ? Number(inName ?? yearCell?.text) || undefined : undefined;
    return factOf({ subject, relation: `has as its ${measure.toLowerCase()}`, object }, { passage, quote }, year);
  });
}

/** `hasProse` says whether anything is left for a model to read. */
export function tableFacts(passages: Passages, passage: Passage): { facts: Fact[]; hasProse: boolean } {
  const { text } = at(passages.corpus.documents, passage.document);
  const [facts, title] = [[] as Fact[], passage.titles.at(-1)];
  let hasProse = false;
  for (const { 0: line, index } of passages.text(passage).matchAll(/[^\n]+/g)) {
    const start = passage.start + index;
    const quote = { document: passage.document, start, end: start + line.length };
    // The end of a passage may part a row, and with it a cell.
    const isWhole = [text[start - 1], text[quote.end]].every((edge = '\n') => edge === '\n');
    if (!line.includes('|')) hasProse ||= bare(line) !== title;
    else if (isWhole && !RULE.test(line)) facts.push(...factsOfRow(cellsOf(text, quote), title, passage, quote));
  }
  return { facts, hasProse };
}
