// Ties an agent's answer to what its tools showed it.
import { actionOf } from '../../agents/blocks.ts';
import type { ResearchRun } from '../../agents/loop.ts';
import { isNear, numbersIn } from '../../rewards/numbers.ts';
import { RULES } from '../../rewards/rules.ts';
import { textOf, type Corpus, type SourceDocument, type Span } from '../document.ts';
import { plainText } from '../extract/blocks.ts';
import { sentencesOf } from '../passages.ts';
import { queryTerms, termReader } from '../search/terms.ts';
import type { Claim } from './inquiry.ts';
import { keyOf } from './reading-cache.ts';
import { attribute, sharedWith } from './support.ts';
import { besideEvidence } from './writing.ts';

const MOST_LINKS = 4;
/** As a clause of its own, unlike in "No information". */
const VERDICT = /^(?:yes|no|是的?|不是|否)(?=\s*(?:\p{P}|$))/iu;
/** Such a question is not answered by a yes or a no. */
const ASKS_FOR_MORE =
  /^\W*(?:\w+ )?(?:wh(?:at|ich|o|om|ose|en|ere|y)|how|name|give|list|state)\b|[谁哪几]|什么|多少|怎/i;

/** The sentences that each step was shown. Web pages join the corpus, so that they are cited as any text is. */
export function shownIn(corpus: Corpus, runs: readonly ResearchRun[]) {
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
      return { action: actionOf(blocks), result: observation?.failed ? '' : (observation?.text ?? ''), sentences };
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

/** Whether code gave the answer's values without being told them. Its other words, such as a unit, must be known. */
function isComputed(answer: string, steps: Shown, known: string): boolean {
  const calls = steps.flatMap(({ action, result }) => (action?.tag === 'code' ? [{ code: action.text, result }] : []));
  // In code, 1 / 4 is work to do, and no way to write 0.25.
  const isGiven = (holds: (text: string) => boolean): boolean =>
    calls.some(({ code, result }) => holds(result) && !holds(code.replace(/[/*]/g, ';')));
  if (isGiven((text) => RULES.contains(text, answer) > 0)) return true;
  const [numbers, words] = [numbersIn(answer), answer.replace(/\p{N}/gu, ' ')];
  return (
    numbers.length > 0 &&
    numbers.every((stated) => {
      // The answer may be rounded.
      const margin = 0.5 / 10 ** (/\.(\d+)/.exec(stated.text)?.[1]?.length ?? 0);
      return isGiven((text) => numbersIn(text).some((number) => isNear(number, stated, { margin })));
    }) &&
    (!/\p{L}/u.test(words) || sharedWith(words)(known) === 1)
  );
}

/** What can be passed on of the answer, if anything, and the rest of it. */
export function claimsOf(
  corpus: Corpus,
  question: string,
  answer: string,
  runs: readonly Shown[],
): { claims: Claim[]; unsupported: string } {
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
  const known = [question, ...sources.map((span) => textOf(corpus, span))].join(' ');
  const claims: Claim[] = [];
  let unsupported = '';
  for (const [index, { text, sources: own }] of attribute(corpus, answer, question, sources).entries()) {
    const verdict = index === 0 && !ASKS_FOR_MORE.test(question) && VERDICT.exec(text)?.[0];
    if (own.length > 0 || isComputed(text, runs.flat(), known)) claims.push({ text, sources: own.flatMap(withLinks) });
    else if (verdict) {
      const rest = text.slice(verdict.length).replace(/^[\s\p{P}]+/u, '');
      claims.push({ text: rest ? `${verdict}.` : text, sources: [] });
      unsupported += rest;
    } else unsupported += text;
  }
  if (claims.length === 0 || sources.length === 0) return { claims: [], unsupported: answer };
  const kept = claims.map((claim, index) => (index === 0 ? { ...claim, text: claim.text.trimStart() } : claim));
  const isCited = kept.some((claim) => claim.sources.length > 0);
  return {
    claims: isCited ? kept : besideEvidence(kept.map(({ text }) => text).join(''), sources.slice(0, MOST_LINKS)),
    unsupported: unsupported.trim(),
  };
}
