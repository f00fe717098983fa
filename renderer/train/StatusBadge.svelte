<script lang="ts">
  import type { RunSummary } from '../../electron/api/contract.ts';

  const { status }: { status: RunSummary['status'] } = $props();
</script>

<span class={status}>{status}</span>

<style>
  span {
    color: var(--quiet);
    font-weight: 500;
    text-transform: capitalize;
    white-space: nowrap;
  }

  span::before {
    content: '';
    display: inline-block;
    width: 7px;
    height: 7px;
    margin-right: 6px;
    border-radius: 50%;
    background: currentColor;
  }

  .running {
    color: var(--accent);
  }

  .completed {
    color: var(--good);
  }

  .failed,
  .interrupted {
    color: var(--bad);
  }
</style>
