// The RoPE base that each step of a run is taken with, and the length that its checkpoint may claim.
import type { Weights } from '../../../native/ggml/gguf-reader.ts';
import { readConfig } from '../../../native/model/config.ts';
import type { RetunedRope } from '../../../native/model/retuned-rope.ts';
import { traitsOf } from '../context/traits.ts';
import { UsageError } from '../errors.ts';
import { FREQUENCY_TENSOR } from '../models/convert/hf-folder.ts';
import type { Recipe } from './recipe.ts';
import type { RunRecord } from './run-record.ts';
import { parseStages } from './stage-settings.ts';

/** Rows never fill a limit to the token, so those that come this near count as reaching it. */
const NEARLY = 0.9;

/** Steps with one limit on length. */
export interface Stretch {
  readonly firstStep: number;
  readonly limit: number;
  /** The longest that is trained on. */
  readonly longest: number;
  readonly ropeBase?: number;
}

export function expectRetunable(base: Weights, { model, ropeBase, stages }: Recipe): void {
  const retunes = [{ ropeBase }, ...parseStages(stages)].some((stage) => stage.ropeBase !== undefined);
  if (retunes && base.tensors.has(FREQUENCY_TENSOR))
    throw new UsageError(
      `${model} scales its positions by a table that is made for its own RoPE base; leave the base as it is.`,
    );
}

/** Only what differs from the base's own is listed. `inherited` is that of an adapter that the run continues. */
export function planPositions(
  base: Weights,
  inherited: RetunedRope | undefined,
  { ropeBase, stages }: Pick<Recipe, 'ropeBase' | 'stages'>,
  stretches: readonly Stretch[],
): RunRecord['positions'] {
  if (!inherited && ropeBase === undefined && stages === undefined) return undefined;
  const positions = inherited ? [{ fromStep: 0, rope: inherited }] : [];
  let before = inherited ?? { base: readConfig(base).ropeBase, trainedLength: traitsOf(base).trainedLength };
  for (const { firstStep, limit, longest, ropeBase: named } of stretches) {
    const rope = {
      // As a GGUF stores it.
      base: Math.fround(named ?? (firstStep === 1 ? ropeBase : undefined) ?? before.base),
      trainedLength: Math.max(before.trainedLength, longest >= NEARLY * limit ? limit : longest),
    };
    if (rope.base !== before.base || rope.trainedLength !== before.trainedLength)
      positions.push({ fromStep: firstStep, rope });
    before = rope;
  }
  return positions.length > 0 ? positions : undefined;
}

/** Step 0 is the model before the run. */
export const ropeAt = ({ positions }: Pick<RunRecord, 'positions'>, step: number): RetunedRope | undefined =>
  positions?.findLast(({ fromStep }) => fromStep <= step)?.rope;
