// From findings to the answer that a user sees. Every quotation in it is cut from the source here.
import path from 'node:path';
import { at } from '../../../../native/numbers.ts';
import { listed } from '../../wording.ts';
import { headingAt, pageAt, type Corpus, type SourceDocument, type Span } from '../document.ts';
import type { Answer, Citation, FileRow } from './answer.ts';
import { percent } from './coverage.ts';
import type { Claim, Findings, Inquiry } from './inquiry.ts';
import { marksOf } from './marks.ts';
import type { Mode } from './request.ts';

function citationOf({ documents }: Corpus, webPages: readonly SourceDocument[], span: Span): Citation {
  const document = documents[span.document] ?? at(webPages, span.document - documents.length);
  const { file, name, version } = document;
  const { start, end } = span;
  const [page, heading] = [pageAt(document, start), headingAt(document, start)];
  const url = span.document < documents.length ? undefined : file;
  return { file, name, version, page, heading, start, end, quote: document.text.slice(start, end), url };
}

const WHY_UNREAD: Readonly<Record<Mode, string>> = {
  whole: 'was not reached',
  sweep: 'was not reached',
  memory: 'left nothing in the memory, or was not reached',
  search: 'was searched, but not read by the model',
  research: 'was searched, but not read by the model',
};

function nothingFound(mode: Mode, share: number, unread: Answer['unread'], findings: Findings): string {
  const { unsupported, reason } = findings;
  const names = new Set(unread.map(({ name, page }) => (page ? `${name} page ${page}` : name)));
  if (mode === 'search' && share === 0) return 'Not found: no passage matches the question, so the model read none.';
  return [
    share < 1
      ? `Not found in the ${percent(share)} that was read. Not read in full: ${listed([...names], 5)}.`
      : 'Not found. All of the text was read.',
    reason,
    unsupported && `The model replied this, which no passage supports: ${unsupported}`,
  ]
    .filter(Boolean)
    .join('\n\n');
}

export function compose(
  { corpus, coverage, intent, request }: Pick<Inquiry, 'corpus' | 'coverage' | 'intent' | 'request'>,
  findings: Findings,
  reading: Pick<Answer, 'mode' | 'reason' | 'offer' | 'seconds'>,
): Answer {
  const cited = new Map<string, { place: number; span: Span }>();
  const places = ({ sources }: Claim): number[] => [
    ...new Set(
      sources.map((span) => {
        const key = `${span.document} ${span.start} ${span.end}`;
        const entry = cited.get(key) ?? { place: cited.size, span };
        cited.set(key, entry);
        return entry.place;
      }),
    ),
  ];
  const marked = findings.claims.map((claim) => {
    const marks = marksOf(places(claim));
    return marks ? `${claim.text} ${marks}` : claim.text;
  });
  const rows = findings.rows && [
    ...corpus.documents.map(({ file, name }, index): FileRow => {
      const [row, share] = [findings.rows?.[index], coverage.of(index)];
      if (row) return { file, name, status: 'found', answer: row.text, citations: places(row), coverage: share };
      const answer = share < 1 ? `not found in the ${percent(share)} that was read` : 'not found';
      return {
        file,
        name,
        status: share < 1 || coverage.isCutShort ? 'unread' : 'not-found',
        answer,
        citations: [],
        coverage: share,
      };
    }),
    ...corpus.unreadFiles.map(({ file, reason }): FileRow => {
      return { file, name: path.basename(file), status: 'unread', answer: reason, citations: [], coverage: 0 };
    }),
  ];
  const spans = [...cited.values()].map(({ span }) => span);
  const local = spans.filter(({ document }) => document < corpus.documents.length);
  const [strip, unread] = [coverage.strip(local), coverage.unread(WHY_UNREAD[reading.mode])];
  const answer = marked.join('') || nothingFound(reading.mode, strip.coverage, unread, findings);
  return {
    answer: coverage.isCutShort ? `${answer}\n\nThe read was stopped before all the evidence was weighed.` : answer,
    reasoning: findings.reasoning,
    found: findings.rows ? findings.rows.some(Boolean) : findings.claims.length > 0,
    ...reading,
    route: findings.route,
    coverage: strip.coverage,
    citations: spans.map((span) => citationOf(corpus, findings.webPages ?? [], span)),
    unread,
    items: findings.items?.map((item) => ({ text: item.text, citations: places(item) })),
    rows,
    strip,
    memory: findings.memory,
    research: findings.research,
    understood: intent.earlier && `${intent.earlier} ${request.question}`,
    cutOff: findings.cutOff ?? false,
    peakMemoryBytes: 1024 * process.resourceUsage().maxRSS,
  };
}
