<script lang="ts">
  import type { RunSummary } from '../../electron/api/contract.ts';

  const WORDS: Readonly<Record<RunSummary['status'], string>> = {
    queued: 'Queued',
    running: 'Training',
    completed: 'Complete',
    stopped: 'Paused',
    interrupted: 'Interrupted',
    failed: 'Failed',
  };

  const { status }: { status: RunSummary['status'] } = $props();
</script>

<span class={status}>{WORDS[status]}</span>

<style>
  span {
    color: var(--quiet);
    white-space: nowrap;
  }

  span::before {
    content: '';
    display: inline-block;
    width: 7px;
    height: 7px;
    margin-right: 6px;
    border-radius: 50%;
    background: var(--dot, currentColor);
  }

  .running {
    --dot: var(--accent);
  }

  .completed {
    --dot: var(--good);
  }

  .failed,
  .interrupted {
    --dot: var(--bad);
  }
</style>
