<script lang="ts">
  import type { Citation } from '../../electron/api/contract.ts';
  import Paged from '../shared/Paged.svelte';
  import type { OpenLibrary } from './open-library.svelte.ts';
  import { placeOf } from './wording.ts';

  const { library, citations }: { library: OpenLibrary; citations: readonly Citation[] } = $props();
</script>

<Paged items={citations} page={6}>
  {#snippet children(page: Citation[])}
    <ol class="stack tight" aria-label="Sources">
      {#each page as citation, index (index)}
        <li>
          {#if citation.url}
            <div class="source">
              <strong class="quiet small">{index + 1}</strong>
              <span class="small verbatim">
                <strong>{citation.name === citation.url ? 'Web page' : citation.name}</strong>
                <span class="quiet">· {citation.url}</span>
              </span>
              <span class="quote" dir="auto">{citation.quote}</span>
            </div>
          {:else}
            <button
              class="source"
              aria-current={library.viewed?.citation === citation}
              onclick={() => library.cite(citation)}
            >
              <strong class="number small">{index + 1}</strong>
              <span class="clipped small">
                <strong>{placeOf(citation)}</strong>
                {#if citation.heading}<span class="quiet">· {citation.heading}</span>{/if}
              </span>
              <span class="quote" dir="auto">{citation.quote}</span>
            </button>
          {/if}
        </li>
      {/each}
    </ol>
  {/snippet}
</Paged>

<style>
  .source {
    display: grid;
    grid-template-columns: minmax(16px, auto) minmax(0, 1fr);
    gap: 0 6px;
    width: 100%;
    padding: 6px 12px;
    border: 0;
    background: none;
    font-weight: 400;
    text-align: start;
  }

  button:hover {
    cursor: pointer;
    background: var(--panel);
  }

  button[aria-current='true'] {
    background: var(--accent-wash);
  }

  .number {
    color: var(--accent);
  }

  .quote {
    grid-column: 2;
    overflow-wrap: anywhere;
    color: var(--quiet);
  }

  /* A click shows the rest. */
  button .quote {
    display: -webkit-box;
    overflow: hidden;
    -webkit-box-orient: vertical;
    -webkit-line-clamp: 3;
    line-clamp: 3;
  }
</style>
