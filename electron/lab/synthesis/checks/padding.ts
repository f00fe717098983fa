// A question's context: its own passages, among unrelated ones from the same side of the split.
import { at, sum } from '../../../../native/numbers.ts';
import type { Random } from '../../../../native/random.ts';
import { estimateTokens } from '../../documents/passages.ts';
import type { Passage, Passages } from '../passages.ts';
import { finderOf, heldTerms, tellingTerms } from '../phrases.ts';
import type { Draft } from '../studio.ts';

/** Tokens are estimated, and the question and the chat template need room too. */
const FILLED = 0.9;
/** Passages in a row that did not fit or were related, after which the context is as full as it gets. */
const MISSES = 200;
/** Of a question's words, the share that makes a passage related to it. */
const RELATED = 0.6;

const ownOf = ({ quotations, alongside = [] }: Draft): Passage[] => [
  ...new Set([...alongside, ...quotations.map(({ passage }) => passage)]),
];

const joined = (passages: Passages, some: readonly Passage[]): string =>
  some.map((passage) => passages.shown(passage)).join('\n\n');

/** In the documents' order, which gives nothing of a path away. */
export const bareContext = (passages: Passages, draft: Draft): string =>
  joined(
    passages,
    ownOf(draft).sort((a, b) => a.index - b.index),
  );

/** Nothing if its own passages are longer. It is shorter where its side has too little text. */
export function paddedContext(passages: Passages, draft: Draft, length: number, random: Random): string | undefined {
  const own = ownOf(draft);
  const sizeOf = (passage: Passage): number => estimateTokens(passages.shown(passage)) + 2;
  let room = FILLED * length - estimateTokens(draft.question) - sum(own.map(sizeOf));
  if (room < 0) return undefined;

  const finders = [draft.answer, ...(draft.hidden ?? []), ...(draft.about ?? [])].map(finderOf);
  const terms = tellingTerms(draft.question);
  const isRelated = (text: string): boolean =>
    finders.some((find) => find(text)) || (!draft.isSettled && heldTerms(text, terms).length > RELATED * terms.length);
  const side = passages.sides[at(own, 0).split];
  const [first, chosen] = [Math.floor(random() * side.length), [] as Passage[]];
  for (let step = 0, misses = 0; step < side.length && misses < MISSES; step++) {
    const passage = at(side, (first + step) % side.length);
    const fits = sizeOf(passage) <= room && !own.includes(passage) && !isRelated(passages.shown(passage));
    misses = fits ? 0 : misses + 1;
    if (!fits) continue;
    chosen.push(passage);
    room -= sizeOf(passage);
  }
  for (const passage of own) chosen.splice(Math.floor(random() * (chosen.length + 1)), 0, passage);
  return joined(passages, chosen);
}

/** For the robustness check of a row that is not padded: about one passage more. */
export const slightlyPadded = (passages: Passages, draft: Draft, random: Random): string =>
  paddedContext(
    passages,
    draft,
    (estimateTokens(bareContext(passages, draft) + draft.question) + 150) / FILLED,
    random,
  ) ?? bareContext(passages, draft);
