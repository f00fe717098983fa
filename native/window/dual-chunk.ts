// Dual chunk attention: which position a query has towards each key, so that no distance exceeds the trained length.
import type { Range } from '../numbers.ts';

export interface DualChunk {
  /** S, the largest distance. */
  readonly size: number;
  /** W: distances up to this stay exact across a boundary. */
  readonly local: number;
  /** L0, past which the logits are sharpened. Without it they never are. */
  readonly originalLength?: number;
}

/** C. Keys are rotated at their position modulo this. */
export const periodOf = (rule: DualChunk | undefined): number => (rule ? rule.size - rule.local : Infinity);

/** For a model that has no settings of its own. Multiples of 64 keep whole blocks of queries within a chunk. */
export function dualChunkFor(trainedLength: number): DualChunk {
  const unit = trainedLength >= 1024 ? 64 : 1;
  const share = (part: number): number => Math.max(1, Math.floor((part * trainedLength) / unit)) * unit;
  return { size: share(3 / 4), local: share(1 / 16), originalLength: trainedLength };
}

export const temperatureFactor = (rule: DualChunk | undefined, length: number): number =>
  rule?.originalLength ? Math.max(1, 0.1 * Math.log(length / rule.originalLength) + 1) : 1;

export interface Region {
  readonly keys: Range;
  /** The position towards these keys of a query that lies this far into its chunk. */
  readonly position: (offset: number) => number;
}

/**
 * The keys before `end`, in order, as seen from the chunk that holds `end - 1`. The last region is that chunk's own.
 * `unclamped` positions keep diagonals whole, which choosing them needs.
 */
export function regionsOf(rule: DualChunk | undefined, end: number, unclamped = false): Region[] {
  const period = periodOf(rule);
  const ownStart = end - 1 - ((end - 1) % period);
  const own: Region = { keys: { start: ownStart, length: end - ownStart }, position: (offset) => offset };
  if (!rule || ownStart === 0) return [own];
  const previousStart = ownStart - period;
  const successive: Region = {
    keys: { start: previousStart, length: period },
    position: (offset) => (unclamped ? offset + period : Math.min(offset + period, rule.size)),
  };
  const inter: Region = {
    keys: { start: 0, length: previousStart },
    position: (offset) => (unclamped ? offset + rule.size : Math.min(2 * period - 1, rule.size)),
  };
  return previousStart === 0 ? [successive, own] : [inter, successive, own];
}
