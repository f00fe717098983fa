<script lang="ts">
  import type { RunSummary } from '../../electron/api/contract.ts';
  import { fileName, moment } from '../shared/format.ts';
  import StatusBadge from './StatusBadge.svelte';

  const {
    runs,
    selected,
    onSelect,
  }: { runs: readonly RunSummary[]; selected?: string; onSelect: (run: string) => void } = $props();
</script>

<nav aria-labelledby="runs">
  <h2 id="runs">Runs</h2>
  <ul>
    {#each runs as { run, status, data, created } (run)}
      <li>
        <button aria-current={run === selected} onclick={() => onSelect(run)}>
          <span class="name">{data ? fileName(data) : run}</span>
          <StatusBadge {status} />
          <span class="quiet when">{created ? `${moment(created)} · ` : ''}{run}</span>
        </button>
      </li>
    {/each}
  </ul>
</nav>

<style>
  ul {
    margin: 6px -8px 0;
    list-style: none;
  }

  button {
    display: grid;
    grid-template-columns: minmax(0, 1fr) auto;
    gap: 0 8px;
    width: 100%;
    height: auto;
    padding: 6px 8px;
    border: 0;
    background: none;
    text-align: left;
  }

  button[aria-current='true'] {
    background: var(--selected);
  }

  .name {
    overflow: hidden;
    text-overflow: ellipsis;
    white-space: nowrap;
  }

  .when {
    grid-column: span 2;
    font-size: 12px;
  }
</style>
