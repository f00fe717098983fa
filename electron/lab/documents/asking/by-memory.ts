import type { LanguageModel } from '../../chat/language-model.ts';
import { textOf, type Span } from '../document.ts';
import { answerFromMemory, readSections, sectionsOf, UNREAD, UNTRAINED_SIZES } from '../memory/agent.ts';
import type { Findings, Inquiry } from './inquiry.ts';
import { sentencesIn } from './sentences.ts';
import { attribute, isSupported } from './support.ts';
import { watch } from './watch.ts';
import { jot, streamed } from './writing.ts';

class NotReadYet extends Error {}

/** The memory agent. Its calls go through the notebook, so a read that was stopped is replayed up to where it stood. */
export async function byMemory(inquiry: Inquiry): Promise<Findings> {
  const { corpus, coverage, habits, intent, notebook, reader, request } = inquiry;
  const sizes = habits.reader ?? UNTRAINED_SIZES;
  const question = intent.earlier ? `${intent.earlier}\n${request.question}` : request.question;
  const spans = corpus.documents.flatMap(({ text }, document) =>
    sectionsOf(text, sizes).map((range): Span => ({ document, ...range })),
  );
  const noted: LanguageModel = {
    thinks: false,
    async reply(conversation, { maxNewTokens = sizes.memory }) {
      if (request.soFar && !notebook.has(conversation)) throw new NotReadYet();
      return { text: await jot(inquiry, conversation, maxNewTokens), cutOff: false, tokens: 0 };
    },
  };
  const show = watch(inquiry, 'Reading', spans.length);
  /** The sentences that the memory as it stands was drawn from. */
  let sources: Span[] = [];
  let state = UNREAD;
  const onSection = (next: typeof state): void => {
    const section = spans.slice(next.sections - 1, next.sections);
    // Nothing of such a section was kept, so it does not count as read.
    if (next.malformed === state.malformed) coverage.add(section);
    if (next.memory !== state.memory) {
      const candidates = [...sources, ...section.flatMap((span) => sentencesIn(corpus, span))];
      sources = [...new Set(attribute(corpus, next.memory, '', candidates).flatMap((claim) => claim.sources))];
    }
    state = next;
    show(next.sections, () => sources, { memory: next.memory, plan: next.plan });
  };
  const sections = spans.map((span) => textOf(corpus, span));
  await readSections(noted, { question, sections, sizes }, { onSection }).catch((error: unknown) => {
    if (!(error instanceof NotReadYet)) throw error;
  });
  if (state.malformed > 0) {
    const message = `${reader.name} did not keep to the memory's form in ${state.malformed} of ${state.sections} sections; use a sweep, or teach it with "whetstone train --agent memory".`;
    inquiry.report({ kind: 'notice', message });
  }
  const memory = { memory: state.memory, plan: state.plan };
  const { text, found, ...reply } = await streamed(inquiry, (options) =>
    answerFromMemory(reader.speaking(habits), question, state, options),
  );
  if (!found) return { claims: [], memory };
  const claims = attribute(corpus, text, question, sources);
  return isSupported(claims) ? { ...reply, claims, memory } : { ...reply, claims: [], unsupported: text, memory };
}
