// The catalogue, as it looks from one machine.
import { planWindow } from '../context/plan-window.ts';
import { STANDARD_LENGTHS, type FittingWindow } from '../context/route.ts';
import { usableBytes } from '../jobs/memory-budget.ts';
import { CATALOGUE, type CatalogueEntry, type ReadingEntry } from './catalogue.ts';
import { countBytes, countParameters, plannedLayout, type Layout } from './layout.ts';
import { fitOf, macGigabytesFor, trainsWithEase, type Fit, type Machine } from './machine-fit.ts';
import { DEFAULT_QUANTISATION } from './quantisations.ts';

export type Offer = CatalogueEntry & {
  readonly parameters: number;
  readonly downloadBytes: number;
  /** The memory of the smallest Mac on which it trains. */
  readonly macGigabytes: number;
  readonly fit: Fit;
};

/** A first run should end within a sitting. Only the largest Macs have the GPU for more than 2 billion parameters. */
function mostParametersFor({ gpu, memoryBytes }: Machine): number {
  if (gpu === 'none') return 0;
  return gpu === 'apple' && memoryBytes > 2 ** 35 ? 5e9 : 2e9;
}

/** The entry as `models pull` leaves it. */
export const installedLayout = (
  { dimensions, ggufRepeatsHead }: CatalogueEntry,
  quant: 'q8_0' | 'q4_k_m' = DEFAULT_QUANTISATION,
): Layout => plannedLayout(dimensions, dimensions.tiedHead && !ggufRepeatsHead, quant);

function offer(entry: CatalogueEntry, machine: Machine): Offer {
  const original = plannedLayout(entry.dimensions, entry.dimensions.tiedHead, 'bf16');
  const layout = installedLayout(entry);
  return {
    ...entry,
    parameters: countParameters(original.tensors),
    downloadBytes: countBytes((entry.gguf ? layout : original).tensors),
    macGigabytes: macGigabytesFor(layout),
    fit: fitOf({ bytes: countBytes(layout.tensors), layout }, machine),
  };
}

export type ReadingOffer = Omit<ReadingEntry, 'traits'> & {
  readonly downloadBytes: number;
  /** The longest of the standard lengths that fits this machine, or 0. */
  readonly reachesTokens: number;
};

export function longestWindow({ name, traits }: ReadingEntry, machine: Machine): FittingWindow | undefined {
  const budgetBytes = usableBytes(machine.memoryBytes, machine.gpu === 'apple');
  const rates = { reading: Infinity, readingNatively: Infinity };
  const circumstances = { name, traits, rates, budgetBytes, onGpu: machine.gpu !== 'none' };
  return STANDARD_LENGTHS.map((length) => planWindow(circumstances, {}, length)).findLast((plan) => 'route' in plan);
}

export const readingOffers = (machine: Machine): ReadingOffer[] =>
  CATALOGUE.reading.map(({ traits, ...entry }) => ({
    ...entry,
    downloadBytes: traits.weightBytes,
    reachesTokens: longestWindow({ ...entry, traits }, machine)?.tokens ?? 0,
  }));

export function offersFor(machine: Machine): { recommended: string; models: Offer[] } {
  const models = CATALOGUE.models.map((entry) => offer(entry, machine));
  const [largest] = models
    .filter(
      ({ dimensions, parameters }) => dimensions.architecture === 'qwen3' && parameters < mostParametersFor(machine),
    )
    .filter((entry) => trainsWithEase(installedLayout(entry), machine))
    .sort((a, b) => b.parameters - a.parameters);
  return { recommended: largest?.name ?? CATALOGUE.default, models };
}
