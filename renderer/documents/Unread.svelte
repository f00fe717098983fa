<script lang="ts">
  import Paged from '../shared/Paged.svelte';
  import { placeOf, plainly } from './wording.ts';

  interface Props {
    title: string;
    parts: readonly { name?: string; page?: number; reason: string }[];
    warns?: boolean;
  }

  const { title, parts, warns = false }: Props = $props();
  let open = $state(false);

  function where({ name, page, reason }: Props['parts'][number]): string {
    if (name === undefined) return page ? `Page ${page}: ` : '';
    return !page && reason.startsWith(name) ? '' : `${placeOf({ name, page })}: `;
  }
</script>

<details class="small" bind:open>
  <summary class={warns ? 'warns' : 'quiet'}>{title}</summary>
  {#if open}
    <Paged items={parts} page={20}>
      {#snippet children(page: Props['parts'])}
        <ul class="stack tight quiet">
          {#each page as part, index (index)}<li class="verbatim">{where(part)}{plainly(part.reason)}</li>{/each}
        </ul>
      {/snippet}
    </Paged>
  {/if}
</details>

<style>
  details > summary {
    margin-bottom: 0;
    font-weight: 400;
    overflow-wrap: anywhere;
  }

  .warns {
    color: var(--warn);
  }

  ul {
    padding: 2px 0 4px 12px;
  }
</style>
