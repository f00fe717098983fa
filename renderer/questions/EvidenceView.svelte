<script lang="ts">
  import type { Evidence, Question } from '../../electron/api/contract.ts';
  import { placeOf } from '../documents/wording.ts';
  import Excerpt from '../shared/Excerpt.svelte';
  import { percent } from '../shared/format.ts';
  import { aroundAnswer } from './marking.ts';
  import { reasonTitle } from './wording.ts';

  const QUOTES_SHOWN = 4;

  const { question, answer, onOpen }: { question: Question; answer: string; onOpen: (at: Evidence) => void } = $props();
  const { evidence, details = {}, solved } = $derived(question);
  let showsAll = $state(false);
</script>

<div class="stack">
  {#each showsAll ? evidence : evidence.slice(0, QUOTES_SHOWN) as one, index (index)}
    {const [before, marked, after] = $derived(aroundAnswer(one.quote.replace(/\n\s*\n/g, '\n'), answer))}
    <figure>
      <!-- prettier-ignore -->
      <blockquote class="verbatim" dir="auto">{#if marked}{before}<mark>{marked}</mark>{after}{:else}<Excerpt text={before} />{/if}</blockquote>
      <figcaption>
        <button class="link small verbatim" title={one.file} onclick={() => onOpen(one)}>{placeOf(one)}</button>
      </figcaption>
    </figure>
  {:else}
    <p class="quiet">No quotation was found for it.</p>
  {/each}
  {#if !showsAll && evidence.length > QUOTES_SHOWN}
    <p><button class="link small" onclick={() => (showsAll = true)}>All {evidence.length} quotations</button></p>
  {/if}
  {#if solved !== undefined || Object.keys(details).length > 0}
    <dl class="small">
      {#each Object.entries(details) as [name, value] (name)}
        <dt class="quiet">{name === 'sql' ? 'SQL' : reasonTitle(name)}</dt>
        <dd class="verbatim">
          {#if name === 'sql'}<code>{value}</code>{:else}<Excerpt text={String(value)} />{/if}
        </dd>
      {/each}
      {#if solved !== undefined}
        <dt class="quiet">Solved</dt>
        <dd>in {percent(solved)} of the checker’s tries</dd>
      {/if}
    </dl>
  {/if}
</div>

<style>
  .stack {
    gap: 8px;
  }

  figure {
    padding-left: 10px;
    border-left: 2px solid var(--edge);
  }

  blockquote {
    margin: 0;
  }

  button {
    max-width: 100%;
    font-weight: 400;
    text-align: left;
  }

  dl {
    display: grid;
    grid-template-columns: max-content minmax(0, 1fr);
    align-items: baseline;
    gap: 2px 10px;
  }
</style>
