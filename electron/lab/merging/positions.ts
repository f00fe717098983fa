// Which RoPE base a merge takes. Weights can be mixed, but positions cannot.
import type { RetunedRope } from '../../../native/model/retuned-rope.ts';
import type { OpenInput } from './open-inputs.ts';

const rotationOf = ({ config }: OpenInput): string => `${config.ropeBase} ${config.ropeStretch}`;

/**
 * The donor's, unless all parents were trained to one other base: their common base model then has no say. The merge
 * claims no more length than the parent with the least.
 */
export function settleRope(
  donor: OpenInput,
  parents: readonly OpenInput[],
  notice: (message: string) => void,
): RetunedRope | undefined {
  const ropes = parents.flatMap(({ rope, config }) =>
    rope && config.ropeStretch === donor.config.ropeStretch ? [rope] : [],
  );
  const [first] = ropes;
  if (first && ropes.length === parents.length && ropes.every(({ base }) => base === first.base))
    return { base: first.base, trainedLength: Math.min(...ropes.map(({ trainedLength }) => trainedLength)) };
  const odd = parents.find((input) => rotationOf(input) !== rotationOf(donor));
  if (odd) notice(`${odd.label} encodes positions with other RoPE settings; the merge takes those of ${donor.label}.`);
  const untrained = ropes.length > 0 && !odd ? parents.find(({ rope }) => !rope) : undefined;
  if (untrained)
    notice(`${untrained.label} was not trained for length as the others were; test the merge on long texts.`);
  return donor.rope;
}
