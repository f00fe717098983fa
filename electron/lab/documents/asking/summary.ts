// Summaries of passages, and then of groups of summaries, each of which keeps the sentences that it rests on.
import { at } from '../../../../native/numbers.ts';
import { spread } from '../../chat/server-work.ts';
import type { Span } from '../document.ts';
import { cutCorpus, estimateTokens } from '../passages.ts';
import { NOTHING, type Claim, type Findings, type Inquiry } from './inquiry.ts';
import { SUMMARY } from './plan.ts';
import { summaryOf } from './prompts.ts';
import { withTrueQuotations } from './quotations.ts';
import { headed, plainly, sentencesIn } from './sentences.ts';
import { attribute, isSupported } from './support.ts';
import { watch } from './watch.ts';
import { jot, say, sourceIn } from './writing.ts';

/** Consecutive notes that fit one call. Each group but the last has two at least, so that their number falls. */
export function groupsOf(notes: readonly Claim[], tokens: number): Claim[] {
  const groups: { notes: Claim[]; tokens: number }[] = [];
  for (const note of notes) {
    const [last, size] = [groups.at(-1), estimateTokens(note.text)];
    if (last && (last.notes.length < 2 || last.tokens + size <= tokens)) {
      last.notes.push(note);
      last.tokens += size;
    } else groups.push({ notes: [note], tokens: size });
  }
  return groups.map((group) => ({
    text: group.notes.map(({ text }) => text).join('\n\n'),
    sources: group.notes.flatMap(({ sources }) => sources),
  }));
}

async function shorten(inquiry: Inquiry, { text, sources }: Claim, about?: string): Promise<Claim> {
  const summary = await jot(inquiry, summaryOf(text, about), SUMMARY.replyTokens);
  const used = attribute(inquiry.corpus, summary, '', sources).flatMap((claim) => claim.sources);
  return { text: summary, sources: [...new Set(used)] };
}

async function combine(inquiry: Inquiry, notes: readonly Claim[], about?: string): Promise<Claim | undefined> {
  let groups = groupsOf(notes, SUMMARY.chunkTokens);
  while (groups.length > 1) {
    const show = watch(inquiry, 'Combining summaries', groups.length);
    let done = 0;
    const shorter = await spread(groups, inquiry.reader.capacity ?? 1, async (group) => {
      const note = await shorten(inquiry, group, about);
      show(++done);
      return note;
    });
    groups = groupsOf(shorter, SUMMARY.chunkTokens);
  }
  return groups[0];
}

async function conclude(inquiry: Inquiry, notes: readonly Claim[], about?: string): Promise<Findings> {
  const all = await combine(inquiry, notes, about);
  if (!all) return NOTHING;
  const { text, ...reply } = await say(inquiry, summaryOf(all.text, inquiry.request.question));
  const claims = attribute(inquiry.corpus, text, '', all.sources);
  return isSupported(claims) ? { ...reply, claims } : { ...reply, claims: [], unsupported: text };
}

/** A note for each chunk that is read, by document. */
async function readAll(inquiry: Inquiry, perFile: boolean): Promise<Claim[][]> {
  const { corpus, coverage, notebook, request } = inquiry;
  const chunks = cutCorpus(corpus, SUMMARY.chunkTokens);
  const [notes, show] = [corpus.documents.map((): Claim[] => []), watch(inquiry, 'Reading', chunks.length)];
  let done = 0;
  const read = await spread(chunks, inquiry.reader.capacity ?? 1, async (chunk) => {
    const passage = { text: headed(corpus, chunk), sources: sentencesIn(corpus, chunk) };
    const isAll = chunks.length === 1 && !perFile;
    if (!isAll && request.soFar && !notebook.has(summaryOf(passage.text))) return [];
    const note = isAll ? passage : await shorten(inquiry, passage);
    coverage.add([chunk]);
    show(++done);
    return [{ chunk, note }];
  });
  for (const { chunk, note } of read.flat()) at(notes, chunk.document).push(note);
  return notes;
}

export const summarise = async (inquiry: Inquiry): Promise<Findings> =>
  conclude(inquiry, (await readAll(inquiry, false)).flat());

export async function summariesByFile(inquiry: Inquiry): Promise<(Claim | undefined)[]> {
  const isInSource = sourceIn(inquiry);
  return spread(await readAll(inquiry, true), inquiry.reader.capacity ?? 1, async (notes) => {
    const all = await combine(inquiry, notes);
    const row = all && notes.length > 1 ? await shorten(inquiry, all) : all;
    return row && { ...row, text: withTrueQuotations(row.text, isInSource) };
  });
}

/** Of what the evidence says, however much there is. */
export const summariseEvidence = (inquiry: Inquiry, evidence: readonly Span[]): Promise<Findings> =>
  conclude(
    inquiry,
    evidence.map((one) => ({ text: plainly(inquiry.corpus, one), sources: [one] })),
    inquiry.request.question,
  );
