<script lang="ts">
  import type { RunComparison } from '../../electron/api/contract.ts';
  import { api, messageOf } from '../shared/connection.ts';
  import Figures from '../shared/Figures.svelte';
  import { counted, figure } from '../shared/format.ts';
  import { forWindow } from '../shared/messages.ts';
  import type { Side } from './overlays.svelte.ts';

  const VERDICTS = {
    better: ['This run is better', 'good'],
    worse: ['This run is worse', 'bad'],
    unclear: ['No clear difference', ''],
  } as const;

  const { own, other }: { own: Side; other: Side } = $props();

  const members = $derived([...own.members, ...other.members].map(({ details }) => details));
  const isPending = $derived(members.some((one) => !one || one.atWork || one.status === 'queued'));
  const ended = $derived(members.filter((one) => one?.status === 'completed' && !one.atWork).length);
  const [before, after] = $derived([other.feed.run, own.feed.run]);

  let outcome = $state.raw<RunComparison | string>();
  $effect(() => {
    outcome = undefined;
    if (isPending && ended < 2) return;
    const controller = new AbortController();
    const show = (next: RunComparison | string): void => {
      if (!controller.signal.aborted) outcome = next;
    };
    api.runs
      .compare({ runs: [before, after] }, { signal: controller.signal })
      .then(show, (error: unknown) => show(messageOf(error)));
    return () => controller.abort();
  });

  const change = (value: number): string => `${value > 0 ? '+' : ''}${value.toFixed(3)}`;
  const scoreOf = ({ members, mean, low, high }: RunComparison['sides'][number]): string =>
    members.length > 1 ? `${mean.toFixed(3)} (${figure(low)} to ${figure(high)})` : mean.toFixed(3);
  const seedsOf = ({ members }: RunComparison['sides'][number]): string =>
    members.length > 1 ? `, ${counted(members.length, 'seed')}` : '';
</script>

<section class="card stack" aria-label="Against {other.title}">
  <div class="row">
    <h2 class="grow clipped">Against “{other.title}”, row by row</h2>
    {#if typeof outcome === 'object'}
      {const [text, tone] = $derived(VERDICTS[outcome.difference.verdict])}
      <span class="badge {tone}">{text}</span>
    {/if}
  </div>
  {#if typeof outcome === 'object'}
    {const {
      sides: [theirs, ours],
      difference,
      summary,
    } = $derived(outcome)}
    {#if theirs && ours}
      <Figures
        figures={{
          [`The other${seedsOf(theirs)}`]: scoreOf(theirs),
          [`This run${seedsOf(ours)}`]: scoreOf(ours),
          Difference: change(difference.mean),
          'Likely range (95%)': `${change(difference.low)} to ${change(difference.high)}`,
        }}
      />
    {/if}
    <p class="quiet small verbatim">{summary.replace('The second is', 'This run is')}</p>
  {:else if isPending}
    <p class="quiet">They are compared when both have ended.</p>
  {:else if outcome}
    <p class="quiet verbatim">{forWindow(outcome)}</p>
  {/if}
</section>
