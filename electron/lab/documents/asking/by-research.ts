// An agent searches and reads until it can answer. Code then ties the answer to what the agent was shown.
import { actionOf } from '../../agents/blocks.ts';
import { investigate, type Conclusion } from '../../agents/combine.ts';
import type { ResearchRun } from '../../agents/loop.ts';
import { researchSettings, type Researcher } from '../../agents/settings.ts';
import { openToolbox } from '../../agents/tools/toolbox.ts';
import { WHY_ENDED, type TraceEntry } from '../../agents/trace.ts';
import type { LanguageModel } from '../../chat/language-model.ts';
import { RULES } from '../../rewards/rules.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { textOf, type Corpus, type SourceDocument, type Span } from '../document.ts';
import { plainText } from '../extract/blocks.ts';
import { saysNotFound } from '../memory/protocol.ts';
import { sentencesOf } from '../passages.ts';
import { queryTerms, termReader } from '../search/terms.ts';
import type { Claim, Findings, Inquiry } from './inquiry.ts';
import { sourceOf, withTrueQuotations } from './quotations.ts';
import { keyOf } from './reading-cache.ts';
import { attribute, isSupported, sharedWith } from './support.ts';
import { besideEvidence } from './writing.ts';

export interface Team {
  readonly workspace: Workspace;
  readonly model: LanguageModel;
  /** Summarises and judges. */
  readonly assistant: LanguageModel;
  readonly trained?: Researcher;
  readonly contextLength?: number;
}

type ResearchInquiry = Pick<Inquiry, 'request' | 'intent' | 'corpus' | 'coverage' | 'search' | 'signal' | 'report'>;

const MOST_LINKS = 4;
/** Such a question is not answered by a yes or a no. */
const ASKS_FOR_MORE = /^\W*(?:\w+ )?(?:wh(?:at|ich|o|om|ose|en|ere|y)|how|name|give|list|state)\b/i;

/** The sentences that each step was shown. Web pages join the corpus, so that they are cited as any text is. */
function shownIn(corpus: Corpus, runs: readonly ResearchRun[]) {
  const documents: SourceDocument[] = [...corpus.documents];
  const steps = runs.map((run) =>
    run.steps.map(({ blocks, observation }) => {
      const pages = (observation?.pages ?? []).map(({ url, title, text }): Span => {
        const page = { ...plainText(text), file: url, name: title || url, version: keyOf(url, text) };
        return { document: documents.push(page) - 1, start: 0, end: page.text.length };
      });
      const sentences = [...(observation?.sources ?? []), ...pages].flatMap(({ document, ...range }) =>
        sentencesOf(documents[document]?.text ?? '', range).map((sentence): Span => ({ document, ...sentence })),
      );
      return { action: actionOf(blocks), result: observation?.text ?? '', sentences };
    }),
  );
  return { corpus: { ...corpus, documents }, steps };
}

type Shown = ReturnType<typeof shownIn>['steps'][number];

/** The sentences that led from the question to this one: each shares a new word with the next, which a call then used. */
function linksTo(corpus: Corpus, question: string, steps: Shown, source: Span): Span[] {
  const termsOf = termReader();
  const termsIn = (span: Span): Set<string> => new Set(termsOf(textOf(corpus, span)));
  const asked = new Set(termsOf(question));
  const sharesQuestion = sharedWith(question);
  const closeness = (span: Span): number => sharesQuestion(textOf(corpus, span));
  function linkBefore(link: Span): Span | undefined {
    const index = steps.findIndex(({ sentences }) => sentences.includes(link));
    const found = termsIn(link);
    const learnt = queryTerms(steps[index]?.action?.text ?? '').filter((term) => !asked.has(term) && found.has(term));
    return steps
      .slice(0, Math.max(0, index))
      .flatMap(({ sentences }) => sentences)
      .filter((span) => learnt.some((term) => termsIn(span).has(term)))
      .toSorted((a, b) => closeness(b) - closeness(a))[0];
  }
  const links: Span[] = [];
  for (let link = linkBefore(source); link && links.length < MOST_LINKS; link = linkBefore(link)) links.unshift(link);
  return links;
}

/** Undefined if nothing that the agent saw supports the answer. */
function claimsOf(corpus: Corpus, question: string, answer: string, runs: readonly Shown[]): Claim[] | undefined {
  // Of sentences that hold the answer alike, the one that best fits its call wins, and then the later one.
  const sources = runs
    .flatMap((steps) => steps.toReversed())
    .flatMap(({ action, sentences }) => {
      const fit = sharedWith(action?.text ?? '');
      return sentences.map((span) => ({ span, fit: fit(textOf(corpus, span)) }));
    })
    .toSorted((a, b) => b.fit - a.fit)
    .map(({ span }) => span);
  const withLinks = (source: Span): Span[] => [
    ...runs.flatMap((steps) => linksTo(corpus, question, steps, source)),
    source,
  ];
  const claims = attribute(corpus, answer, question, sources);
  if (isSupported(claims)) return claims.map((claim) => ({ ...claim, sources: claim.sources.flatMap(withLinks) }));
  const isComputed = runs.flat().some(({ action, result }) => action?.tag === 'code' && RULES.contains(result, answer));
  const isDerived = isComputed || (/^(?:yes|no)\b/i.test(answer) && !ASKS_FOR_MORE.test(question));
  return isDerived && sources.length > 0 ? besideEvidence(answer, sources.slice(0, MOST_LINKS)) : undefined;
}

function whyUnanswered({ runs, answer }: Conclusion): string | undefined {
  const ending = runs.find((run) => run.ending !== 'answered')?.ending ?? (answer === undefined && 'format');
  return ending ? WHY_ENDED[ending] : undefined;
}

export async function byResearch(inquiry: ResearchInquiry, team: Team): Promise<Findings> {
  const { request, intent, corpus, coverage, search, signal, report } = inquiry;
  const { workspace, model, assistant } = team;
  const { runs, combine, temperature, seed, maxNewTokens } = request;
  const settings = researchSettings(request, team.trained, team.contextLength);
  const toolbox = await openToolbox({ corpus, search, workspace }, settings);
  const question = intent.earlier ? `${intent.earlier}\n${request.question}` : request.question;
  const trace: TraceEntry[] = [];
  const onTrace = (entry: TraceEntry): void => {
    trace.push(entry);
    report({ kind: 'trace', entry });
  };
  report({ kind: 'progress', label: 'Researching' });
  const conclusion = await investigate(
    model,
    { question, settings, toolbox, assistant, runs, combine },
    { signal, temperature, seed, maxNewTokens, onTrace },
  );
  for (const run of conclusion.runs) for (const step of run.steps) coverage.add(step.observation?.sources ?? []);

  const shown = shownIn(corpus, conclusion.runs);
  const isInSource = sourceOf(() => shown.corpus.documents.map(({ text }) => text));
  const said = withTrueQuotations(conclusion.answer ?? '', isInSource).trim();
  const claims = saysNotFound(said) ? [] : claimsOf(shown.corpus, question, said, shown.steps);
  const reason = whyUnanswered(conclusion);
  if (reason && claims?.length) report({ kind: 'notice', message: `The model had to answer early. ${reason}` });
  return {
    claims: claims ?? [],
    unsupported: claims ? undefined : said,
    reason,
    webPages: shown.corpus.documents.slice(corpus.documents.length),
    cutOff: conclusion.runs.every((run) => run.cutOff),
    research: {
      agent: settings.agent,
      ...conclusion.usage,
      runs: conclusion.runs.map(({ answer, ending }) => ({ answer, ending })),
      trace,
    },
  };
}
