// The two modes in which code gathers evidence, and the answer is made from that alone.
import { at } from '../../../../native/numbers.ts';
import { nearBest, type Evidence } from './evidence.ts';
import type { Findings, Inquiry } from './inquiry.ts';
import { statesTheCount, wantsEverything } from './intent.ts';
import { isPerFile, SEARCHED } from './plan.ts';
import { listFrom, recordsOf, tableOf } from './records.ts';
import { weigh } from './relevance.ts';
import { plainly, sentencesIn } from './sentences.ts';
import { allEvidence, bestEvidence, evidenceByFile } from './select.ts';
import { sweepByServer } from './server-sweep.ts';
import { summariesByFile, summarise, summariseEvidence } from './summary.ts';
import { sharedWith } from './support.ts';
import { sweep } from './sweep.ts';
import { answerFrom } from './writing.ts';

async function conclude(inquiry: Inquiry, weighed: readonly Evidence[]): Promise<Findings> {
  const { corpus, intent, request } = inquiry;
  const best = nearBest(weighed, 0.75).map((one) => plainly(corpus, one));
  if (intent.kind === 'lookup' || (intent.kind === 'count' && statesTheCount(request.question, best))) {
    const asked = {
      ...inquiry,
      intent: { ...intent, probe: intent.kind === 'count' ? request.question : intent.probe },
    };
    return answerFrom(asked, await bestEvidence(asked, weighed));
  }
  if (intent.kind === 'summary') return summariseEvidence(inquiry, weighed);
  const evidence = await allEvidence(inquiry, weighed);
  return intent.kind === 'topic' ? summariseEvidence(inquiry, evidence) : listFrom(inquiry, evidence);
}

export async function bySweep(inquiry: Inquiry): Promise<Findings> {
  const perFile = isPerFile(inquiry.request, inquiry.intent);
  if (inquiry.intent.kind === 'summary')
    return perFile ? tableOf(inquiry, await summariesByFile(inquiry)) : summarise(inquiry);
  const weighed = await (inquiry.reader.capacity ? sweepByServer : sweep)(inquiry, perFile);
  if (!perFile) return conclude(inquiry, at(weighed, 0));
  return tableOf(inquiry, await recordsOf(inquiry, await evidenceByFile(inquiry, weighed)));
}

/** The model weighs the sentences of the best passages, as many as take seconds. */
export async function bySearch(inquiry: Inquiry): Promise<Findings> {
  const { corpus, intent } = inquiry;
  const query = `${intent.earlier ?? ''} ${intent.probe}`;
  const { passages, sentences: most } = SEARCHED[wantsEverything(intent) ? 'list' : 'lookup'];
  const shared = sharedWith(query);
  const ranked = (await inquiry.search(query, passages)).flatMap((passage, rank) =>
    // A passage that was found by meaning may share no word, so the first ones are weighed whole.
    sentencesIn(corpus, passage).map((sentence) => ({
      sentence,
      promise: shared(plainly(corpus, sentence)) + 1 / (1 + rank),
    })),
  );
  const sentences = ranked.sort((a, b) => b.promise - a.promise).map(({ sentence }) => sentence);
  inquiry.report({ kind: 'progress', label: 'Weighing sentences' });
  return conclude(inquiry, await weigh(inquiry, sentences.slice(0, most)));
}
