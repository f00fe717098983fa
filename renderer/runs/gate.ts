// The entropy gate, in words.
import type { BandChoice, Metric } from '../../electron/api/contract.ts';
import type { Span } from '../shared/curves.ts';
import { count, counted, figure, listed } from '../shared/format.ts';

const MOST_NAMED = 6;

export function describeSpells(spells: readonly Span[]): string {
  const [first] = spells;
  if (!first) return 'The gate has not closed.';
  const named = spells
    .slice(0, MOST_NAMED)
    .map(([from, to]) => (from === to ? count(from) : `${count(from)} to ${count(to)}`));
  const rest = spells.length > MOST_NAMED ? [`in ${counted(spells.length - MOST_NAMED, 'later spell')}`] : [];
  const isOneStep = spells.length === 1 && first[0] === first[1];
  return `The gate was closed at ${isOneStep ? 'step' : 'steps'} ${listed([...named, ...rest])}.`;
}

export const describeBand = (band: BandChoice): string =>
  typeof band === 'string' ? { auto: 'automatic', off: 'off' }[band] : band.map(figure).join(' to ');

/** At a step. `choice` is the band that was last asked for. */
export function gateState(metric: Metric | undefined, choice: BandChoice | undefined) {
  if (metric?.entropy === undefined) return undefined;
  if (metric.gate === 'positive-only') return 'Closed';
  if (metric.band) return 'Open';
  return choice === 'off' ? 'Off' : 'Calibrating';
}
