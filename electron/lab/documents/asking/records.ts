// Lists, counts, totals and the rows for each file. The model only points at words; code counts and adds.
import { spread } from '../../chat/server-work.ts';
import { counted, listed } from '../../wording.ts';
import type { Span } from '../document.ts';
import { queryTerms } from '../search/terms.ts';
import { amountIn, totalOf } from './amounts.ts';
import { percent } from './coverage.ts';
import { NOTHING, type Claim, type Findings, type Inquiry } from './inquiry.ts';
import { asksOfFiles } from './intent.ts';
import { extraction } from './prompts.ts';
import { trialOf } from './relevance.ts';
import { plainly } from './sentences.ts';
import { watch } from './watch.ts';
import { jot } from './writing.ts';

const RECORD_TOKENS = 24;

/** Of a table's row: the one cell with a number under a column that the question names. */
function cellNamed(row: string, asked: ReadonlySet<string>): string | undefined {
  const [cell, another] = row.split(' | ').flatMap((part, _, all) => {
    const [, name = '', value = ''] = /^(.+?): (.+)/.exec(part) ?? [];
    return all.length > 1 && amountIn(value) && queryTerms(name).some((term) => asked.has(term)) ? value : [];
  });
  return another === undefined ? cell : undefined;
}

/** The words of the sentence that answer the question, or all of it if the model gives others. */
async function recordOf(inquiry: Inquiry, evidence: Span): Promise<Claim> {
  const { corpus, intent } = inquiry;
  const sentence = plainly(corpus, evidence);
  const asked = new Set(queryTerms(intent.probe));
  const cell = intent.kind === 'total' ? cellNamed(sentence, asked) : undefined;
  if (cell) return { text: cell, sources: [evidence] };
  // A small model often picks the wrong words, and items that it named alike would be counted as one.
  const isListed = (intent.kind === 'list' || intent.kind === 'count') && !inquiry.request.perFile;
  if (asksOfFiles(intent) || (isListed && !(await trialOf(inquiry)).discerns))
    return { text: sentence, sources: [evidence] };
  const words = (await jot(inquiry, extraction(sentence, intent.probe), RECORD_TOKENS)).replace(/[.。]$/, '');
  const start = sentence.toLowerCase().indexOf(words.toLowerCase());
  const tells = start >= 0 && queryTerms(words).some((term) => !asked.has(term));
  return { text: tells ? sentence.slice(start, start + words.length) : sentence, sources: [evidence] };
}

export async function recordsOf(inquiry: Inquiry, evidence: readonly (Span | undefined)[]) {
  const show = watch(inquiry, 'Noting the answers', evidence.length);
  const found = evidence.filter((one) => one !== undefined);
  let done = 0;
  return spread(evidence, inquiry.reader.capacity ?? 1, async (one) => {
    const record = one && (await recordOf(inquiry, one));
    show(++done, () => found);
    return record;
  });
}

/** One item for all that name the same thing. */
export function withoutRepeats(records: readonly Claim[]): Claim[] {
  const items = new Map<string, Claim>();
  for (const { text, sources } of records) {
    const key = text
      .toLowerCase()
      .replace(/^(?:the|an?) /, '')
      .replace(/[\s.,;]+$/, '');
    const earlier = items.get(key);
    items.set(key, { text: earlier?.text ?? text, sources: [...(earlier?.sources ?? []), ...sources] });
  }
  return [...items.values()];
}

const withinRead = ({ coverage: { share } }: Inquiry): string =>
  share < 1 ? ` in the ${percent(share)} that was read` : '';

export async function listFrom(inquiry: Inquiry, evidence: readonly Span[]): Promise<Findings> {
  const records = (await recordsOf(inquiry, evidence)).filter((record) => record !== undefined);
  if (records.length === 0) return NOTHING;
  // Two payments of one amount are two payments.
  const isTotal = inquiry.intent.kind === 'total';
  const items = isTotal ? records : withoutRepeats(records);
  const repeats = records.length > items.length ? ` (in ${records.length} passages)` : '';
  const doubt = (await trialOf(inquiry)).discerns ? '' : ', perhaps with near misses';
  const heading = `${isTotal ? totalOf(items.map(({ text }) => text)) : `${items.length} found${repeats}`}${withinRead(inquiry)}${doubt}:`;
  const lines = items.map(({ text, sources }) => ({ text: `\n- ${text}`, sources }));
  return { claims: [{ text: heading, sources: [] }, ...lines], items };
}

export function tableOf({ corpus, coverage, intent }: Inquiry, rows: readonly (Claim | undefined)[]): Findings {
  const files = corpus.documents.length + corpus.unreadFiles.length;
  const found = rows.filter((row) => row !== undefined).length;
  const lacking = corpus.documents.flatMap(({ name }, index) =>
    !rows[index] && coverage.of(index) === 1 && !coverage.isCutShort ? name : [],
  );
  const open = files - found - lacking.length;
  const names = listed(lacking);
  const sentences =
    intent.kind === 'lacking'
      ? [`Missing from ${lacking.length} of ${counted(files, 'file')}${names && `: ${names}`}.`]
      : [`Found in ${found} of ${counted(files, 'file')}.`, names && `Not found in ${names}.`];
  if (open > 0) sentences.push(`${counted(open, 'file')} ${open === 1 ? 'was' : 'were'} not read whole.`);
  return { claims: [{ text: sentences.filter(Boolean).join(' '), sources: [] }], rows };
}
