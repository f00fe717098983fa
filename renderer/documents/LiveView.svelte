<script lang="ts">
  import { count } from '../shared/format.ts';
  import { forWindow } from '../shared/messages.ts';
  import ProgressLine from '../shared/ProgressLine.svelte';
  import Reasoning from '../shared/Reasoning.svelte';
  import MemoryView from './MemoryView.svelte';
  import type { Following } from './open-thread.svelte.ts';
  import LiveTrace from './research/LiveTrace.svelte';
  import StripView from './StripView.svelte';
  import { about, MODES, share } from './wording.ts';

  const { live }: { live: Following } = $props();
  const { mode, reading, progress, text, trace } = $derived(live);
  const isWriting = $derived(text.answer !== '' || text.reasoning !== '');
  // Nobody knows how many steps research will take.
  const secondsLeft = $derived(isWriting || trace.length > 0 ? 0 : (reading?.secondsLeft ?? mode?.seconds));
</script>

{#if text.reasoning}<Reasoning text={text.reasoning} goesOn={!text.answer} />{/if}
{#if text.answer}<p class="verbatim prose">{text.answer}</p>{/if}
<section class="stack well" aria-label="Reading">
  {#if mode}
    <p class="row">
      <span class="grow">
        <strong>{MODES[mode.mode].title}</strong>{reading ? ` · ${share(reading.strip.coverage)} read` : ''}
      </span>
      {#if secondsLeft}<span class="quiet small">{about(secondsLeft)} left</span>{/if}
    </p>
  {/if}
  {#if trace.length > 0}<LiveTrace {trace} />{/if}
  {#if reading}
    <StripView strip={reading.strip} />
    {#if !isWriting && progress}<p class="small quiet">
        {progress.label}{progress.total ? `: ${count(progress.done ?? 0)} of ${count(progress.total)}` : '…'}
      </p>{/if}
  {:else if progress && !isWriting}
    <ProgressLine {progress} />
  {/if}
  {#if mode}<p class="small quiet">{forWindow(mode.reason)}</p>{/if}
  {#if reading?.memory}<MemoryView {...reading.memory} />{/if}
</section>
