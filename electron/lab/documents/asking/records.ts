// Lists, counts, totals and the rows for each file. The model only points at words; code counts and adds.
import { sum } from '../../../../native/numbers.ts';
import { counted, listed } from '../../wording.ts';
import type { Span } from '../document.ts';
import { queryTerms } from '../search/terms.ts';
import { percent } from './coverage.ts';
import { NOTHING, type Claim, type Findings, type Inquiry } from './inquiry.ts';
import { extraction } from './prompts.ts';
import { trialOf } from './relevance.ts';
import { plainly } from './sentences.ts';
import { watch } from './watch.ts';
import { jot } from './writing.ts';

const RECORD_TOKENS = 24;

/** The words of the sentence that answer the question, or all of it if the model gives others. */
async function recordOf(inquiry: Inquiry, evidence: Span): Promise<Claim> {
  const { corpus, intent } = inquiry;
  const sentence = plainly(corpus, evidence);
  // A small model often picks the wrong words, and items that it named alike would be counted as one.
  const isListed = (intent.kind === 'list' || intent.kind === 'count') && !inquiry.request.perFile;
  if (intent.kind === 'files' || (isListed && !(await trialOf(inquiry)).discerns))
    return { text: sentence, sources: [evidence] };
  const words = (await jot(inquiry, extraction(sentence, intent.probe), RECORD_TOKENS)).replace(/[.。]$/, '');
  const start = sentence.toLowerCase().indexOf(words.toLowerCase());
  const asked = new Set(queryTerms(intent.probe));
  const tells = start >= 0 && queryTerms(words).some((term) => !asked.has(term));
  return { text: tells ? sentence.slice(start, start + words.length) : sentence, sources: [evidence] };
}

export async function recordsOf(inquiry: Inquiry, evidence: readonly (Span | undefined)[]) {
  const show = watch(inquiry, 'Noting the answers', evidence.length);
  const [records, found] = [[] as (Claim | undefined)[], evidence.filter((one) => one !== undefined)];
  for (const one of evidence) {
    records.push(one && (await recordOf(inquiry, one)));
    show(records.length, () => found);
  }
  return records;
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

/** Undefined unless the text holds one number, written so that it can be read in only one way. */
export function amountIn(text: string): { unit: string; value: number } | undefined {
  const [found, another] = text.matchAll(
    /(-?)(\p{Sc}|\b[A-Z]{3} )?(\d(?:[\d.,]*\d)?)( ?%|[kKmM]\b| \w+illion| thousand)?/gu,
  );
  if (!found || another) return undefined;
  const [, sign = '', unit = '', digits = '', scale] = found;
  if (scale || !/^(?:\d+|\d{1,3}(?:,\d{3})+)(?:\.\d{1,2})?$/.test(digits)) return undefined;
  return { unit, value: Number(sign + digits.replaceAll(',', '')) };
}

function totalOf(items: readonly Claim[]): string {
  const amounts = items.flatMap(({ text }) => amountIn(text) ?? []);
  const totals = [...new Set(amounts.map(({ unit }) => unit))].map((unit) => {
    const cents = sum(amounts.filter((amount) => amount.unit === unit).map(({ value }) => Math.round(100 * value)));
    return unit + (cents / 100).toLocaleString('en', { minimumFractionDigits: cents % 100 === 0 ? 0 : 2 });
  });
  const left = items.length - amounts.length;
  const leftOut = left > 0 ? `, leaving out ${left} without one plain number` : '';
  return amounts.length > 0
    ? `${totals.join(' and ')}, the sum of ${counted(amounts.length, 'amount')}${leftOut}`
    : `${counted(left, 'passage')}, none with one plain number to add`;
}

const withinRead = ({ coverage: { share } }: Inquiry): string =>
  share < 1 ? ` in the ${percent(share)} that was read` : '';

export async function listFrom(inquiry: Inquiry, evidence: readonly Span[]): Promise<Findings> {
  const records = (await recordsOf(inquiry, evidence)).filter((record) => record !== undefined);
  if (records.length === 0) return NOTHING;
  // Two payments of one amount are two payments.
  const isTotal = inquiry.intent.kind === 'total';
  const items = isTotal ? records : withoutRepeats(records);
  const doubt = (await trialOf(inquiry)).discerns ? '' : ', perhaps with near misses';
  const heading = `${isTotal ? totalOf(items) : `${items.length} found`}${withinRead(inquiry)}${doubt}:`;
  const lines = items.map(({ text, sources }) => ({ text: `\n- ${text}`, sources }));
  return { claims: [{ text: heading, sources: [] }, ...lines], items };
}

export function tableOf({ corpus, coverage }: Inquiry, rows: readonly (Claim | undefined)[]): Findings {
  const files = corpus.documents.length + corpus.unreadFiles.length;
  const found = rows.filter((row) => row !== undefined).length;
  const lacking = corpus.documents.filter((_, index) => !rows[index] && coverage.of(index) === 1);
  const open = files - found - lacking.length;
  const text = [
    `Found in ${found} of ${counted(files, 'file')}.`,
    lacking.length > 0 && `Not found in ${listed(lacking.map(({ name }) => name))}.`,
    open > 0 && `${counted(open, 'file')} ${open === 1 ? 'was' : 'were'} not read whole.`,
  ].filter(Boolean);
  return { claims: [{ text: text.join(' '), sources: [] }], rows };
}
