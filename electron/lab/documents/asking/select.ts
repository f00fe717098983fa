// From sentences that may be evidence to those that are.
import { at } from '../../../../native/numbers.ts';
import { textOf, type Corpus } from '../document.ts';
import { bestUnbeaten, floorFor, MOST_CITED, nearBest, passMark, type Evidence } from './evidence.ts';
import { inOrder, type Inquiry } from './inquiry.ts';
import { check, trialOf } from './relevance.ts';
import { plainly } from './sentences.ts';
import { watch } from './watch.ts';

/** With those of its neighbours that stand in the same paragraph. */
function inParagraph(corpus: Corpus, { context, ...sentence }: Evidence): string {
  const before = textOf(corpus, { ...context, end: sentence.start });
  const after = textOf(corpus, { ...context, start: sentence.end });
  return plainly(corpus, {
    document: sentence.document,
    start: /\n\s*$/.test(before) ? sentence.start : context.start,
    end: /^\s*\n/.test(after) ? sentence.end : context.end,
  });
}

/** Checks between two reports. */
const STEP = 8;

/** Whether each text answers the question. */
async function verdicts(inquiry: Inquiry, texts: readonly string[]): Promise<boolean[]> {
  const [checks, show] = [[] as number[], watch(inquiry, 'Checking the evidence', texts.length)];
  const step = STEP * (inquiry.reader.capacity ?? 1);
  while (checks.length < texts.length) {
    checks.push(...(await check(inquiry, texts.slice(checks.length, checks.length + step))));
    show(checks.length);
  }
  const mark = passMark([...new Set(checks)], await trialOf(inquiry));
  return checks.map((value) => value > mark);
}

/** For one fact: a few sentences, the best first. */
export async function bestEvidence(inquiry: Inquiry, weighed: readonly Evidence[]): Promise<Evidence[]> {
  const trial = await trialOf(inquiry);
  const candidates = weighed.filter(({ explains }) => explains >= floorFor(trial));
  const best = nearBest(candidates, trial.discerns ? 0.4 : 0.75).slice(0, MOST_CITED);
  if (!trial.discerns || best.length === 0) return best;
  const texts = best.map((one) => inParagraph(inquiry.corpus, one));
  const passed = await verdicts(inquiry, texts);
  if (passed.includes(true)) return best.filter((_, index) => passed[index]);
  // An answer may take several sentences together, or the line after the one that names its subject.
  const together = inOrder(best).map(({ context }) => plainly(inquiry.corpus, context));
  return at(await verdicts(inquiry, [together.join(' ')]), 0) ? best : [];
}

function warnOfNearMisses({ reader, report }: Inquiry): void {
  const message = `${reader.name} cannot tell a sentence that answers from one that nearly does; check the quotations, or choose a larger model.`;
  report({ kind: 'notice', message });
}

/** For a list: every sentence, in the order of the text. */
export async function allEvidence(inquiry: Inquiry, weighed: readonly Evidence[]): Promise<Evidence[]> {
  const trial = await trialOf(inquiry);
  const candidates = inOrder(weighed.filter(({ explains }) => explains >= floorFor(trial)));
  if (candidates.length === 0) return [];
  if (inquiry.intent.kind === 'topic') return inOrder(nearBest(candidates, 0.5));
  if (!trial.discerns) {
    warnOfNearMisses(inquiry);
    return inOrder(nearBest(candidates, 0.5));
  }
  const passed = await verdicts(
    inquiry,
    candidates.map((one) => plainly(inquiry.corpus, one)),
  );
  return candidates.filter((_, index) => passed[index]);
}

const CHECKED_IN_A_FILE = 3;

/** The best sentence of each file that has one. */
export async function evidenceByFile(inquiry: Inquiry, files: readonly Evidence[][]) {
  const { corpus } = inquiry;
  if (!(await trialOf(inquiry)).discerns) {
    warnOfNearMisses(inquiry);
    return bestUnbeaten(files, (one) => plainly(corpus, one));
  }
  const best = files.map((candidates) => nearBest(candidates, 0.4).slice(0, CHECKED_IN_A_FILE));
  const passed = await verdicts(
    inquiry,
    best.flat().map((one) => inParagraph(corpus, one)),
  );
  const kept = new Set(best.flat().filter((_, index) => passed[index]));
  return best.map((candidates) => candidates.find((one) => kept.has(one)));
}
