<script lang="ts">
  import type { Research, TraceEntry } from '../../../electron/api/contract.ts';
  import { counted } from '../../shared/format.ts';
  import Fold from './Fold.svelte';
  import { callsIn } from './trace.ts';
  import TraceView from './TraceView.svelte';
  import { costOf, STRATEGIES, whyEnded } from './wording.ts';

  interface Props {
    trace: readonly TraceEntry[];
    /** Not for research that was stopped, or that failed. */
    ended?: { research: Research; seconds: number };
  }

  const { trace, ended }: Props = $props();
</script>

<section class="stack tight well" aria-label="The research">
  <Fold>
    {#snippet title()}
      <strong>{ended ? 'How it was researched' : 'How far it came'}</strong>
      <span class="grow quiet small">
        {ended ? costOf(ended.research, ended.seconds) : counted(callsIn(trace), 'tool call')}
      </span>
    {/snippet}
    <TraceView {trace} outcomes={ended?.research.runs} />
  </Fold>
  {#if ended}
    <p class="quiet small">{STRATEGIES[ended.research.agent].title} · {whyEnded(ended.research.runs)}</p>
  {/if}
</section>

<style>
  section {
    padding-block: 7px;
  }

  p {
    padding-left: 20px;
  }
</style>
