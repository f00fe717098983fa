<script lang="ts">
  import type { TraceEntry } from '../../../electron/api/contract.ts';
  import TraceView from './TraceView.svelte';

  const { trace }: { trace: readonly TraceEntry[] } = $props();
</script>

<section aria-label="The research so far">
  <div class="stack tight"><TraceView {trace} goesOn /></div>
</section>

<style>
  /* A reversed column stays at its end as it grows, until the user scrolls up. */
  section {
    position: relative;
    display: flex;
    flex-direction: column-reverse;
    max-height: max(200px, 100vh - 420px);
    padding-right: 6px;
    overflow-y: auto;
  }
</style>
