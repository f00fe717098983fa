<script lang="ts">
  import type { RunDetails } from '../../electron/api/contract.ts';
  import type { Drawing } from '../shared/chart-drawing.ts';
  import { spellsOf } from '../shared/curves.ts';
  import BandControl from './BandControl.svelte';
  import type { ChartView } from './chart-view.svelte.ts';
  import ChartCard from './ChartCard.svelte';
  import ChartKey from '../shared/ChartKey.svelte';
  import { describeBand, describeSpells } from './gate.ts';
  import { BAND_HIGH, BAND_LOW, ENTROPY, GATE_CLOSED } from './measures.ts';
  import SideKeys from './SideKeys.svelte';

  const BAND = { label: 'Band', colour: '--good', look: 'limits' } as const;
  const OWN = { label: 'This seed', colour: '--text' };

  const { view, details }: { view: ChartView; details: RunDetails } = $props();
  const { feed } = $derived(view);

  // Its usual colour is also the second run's.
  const closed = $derived({ label: 'Gate closed', colour: view.sides.length > 1 ? '--quiet' : '--series-2' });
  const spells = $derived(spellsOf(feed.history.curve(GATE_CLOSED)));
  // The band and the spells are this run's, so its own line is drawn beside the mean.
  const isSeries = $derived((view.sides[0]?.members.length ?? 1) > 1);
  const drawing: Drawing = $derived.by(() => {
    const { series, ranges } = view.lines(ENTROPY);
    const { history, outline } = feed;
    return {
      series: [...(isSeries ? [{ ...OWN, ...history.curve(ENTROPY) }] : []), ...series],
      ranges: [...ranges, { ...BAND, gaps: true, low: history.curve(BAND_LOW), high: history.curve(BAND_HIGH) }],
      shading: { ...closed, spans: spells },
      boundaries: outline.bandChanges?.map(({ step, band }) => ({
        at: step - 0.5,
        label: `Band ${describeBand(band)}`,
        colour: BAND.colour,
      })),
    };
  });
  const band = $derived(feed.history.last?.band);
  const description = $derived(
    `${view.describe(ENTROPY)}. ${band ? `The band is ${describeBand([band.low, band.high])}.` : 'There is no band.'} ${describeSpells(spells)}`,
  );
</script>

<section aria-label="Entropy gate">
  <ChartCard
    {view}
    measure={{ ...ENTROPY, title: 'Entropy and its gate' }}
    size="large"
    fromZero={false}
    {drawing}
    {description}
  >
    {#snippet keys()}
      {#if isSeries}<ChartKey {...OWN} />{/if}
      <SideKeys {view} alone="Entropy" />
      <ChartKey {...BAND} />
      <ChartKey {...closed} look="area" />
    {/snippet}
    <p class="small">
      {describeSpells(spells)}
      <span class="quiet">
        It closes when entropy rises above the band, and opens when entropy falls below it. While it is closed, the
        model learns only from its better replies.
      </span>
    </p>
    <BandControl {details} current={band} />
  </ChartCard>
</section>
