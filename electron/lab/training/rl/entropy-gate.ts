// AEPO (arXiv 2512.12967): while entropy is high, only replies that did better than their group are trained.
import { mean } from '../../evaluation/statistics.ts';
import type { BandChoice } from './settings.ts';
import type { RlState } from './state.ts';

export type Gate = RlState['gate'];

export interface EntropyBand {
  readonly low: number;
  readonly high: number;
}

/** The paper gives no band, and the level depends on the model and the temperature. */
export const CALIBRATION = { batches: 4, low: 1.1, high: 2 };

/** Between the two bounds the gate stays as it was. */
export function nextGate(gate: Gate, entropy: number, band: EntropyBand): Gate {
  if (entropy > band.high) return 'positive-only';
  if (entropy < band.low) return 'open';
  return gate;
}

/** Each reply counts the same, however long it is. */
export const batchEntropy = (replies: readonly (readonly number[])[]): number => mean(replies.map(mean));

function bandOf(choice: BandChoice, firstEntropies: readonly number[]): EntropyBand | undefined {
  if (choice === 'off') return undefined;
  if (choice !== 'auto') return { low: Math.min(...choice), high: Math.max(...choice) };
  if (firstEntropies.length < CALIBRATION.batches) return undefined;
  return { low: CALIBRATION.low * mean(firstEntropies), high: CALIBRATION.high * mean(firstEntropies) };
}

/** The gate for a batch, once its entropy is known. Without a band it is open. */
export function passGate(before: Pick<RlState, 'gate' | 'firstEntropies'>, entropy: number, choice: BandChoice) {
  const band = bandOf(choice, before.firstEntropies);
  return {
    band,
    gate: band ? nextGate(before.gate, entropy, band) : ('open' as const),
    firstEntropies: [...before.firstEntropies, entropy].slice(0, CALIBRATION.batches),
  };
}
