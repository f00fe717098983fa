<script lang="ts">
  import type { Citation } from '../../electron/api/contract.ts';
  import type { OpenLibrary } from './open-library.svelte.ts';
  import { placeOf } from './wording.ts';

  const { library, citation, number }: { library: OpenLibrary; citation: Citation; number: number } = $props();
</script>

{#if citation.url}
  <!-- A web page is not kept, so there is nothing to open. -->
  <span role="img" aria-label="Source {number}: {placeOf(citation)}" title={placeOf(citation)}>{number}</span>
{:else}
  <button
    aria-label="Source {number}: {placeOf(citation)}"
    aria-current={library.viewed?.citation === citation}
    title={placeOf(citation)}
    onclick={() => library.cite(citation)}
  >
    {number}
  </button>
{/if}

<style>
  button,
  span {
    min-width: 19px;
    min-height: 0;
    margin: 0 1px;
    padding: 0 5px;
    border: 0;
    border-radius: 9px;
    background: var(--accent-wash);
    color: var(--accent);
    font-size: 11.5px;
    font-weight: 600;
  }

  button {
    cursor: pointer;
  }

  span {
    display: inline-block;
    background: var(--selected);
    color: var(--text);
    text-align: center;
  }

  [aria-current='true'] {
    background: var(--accent-fill);
    color: #ffffff;
  }
</style>
