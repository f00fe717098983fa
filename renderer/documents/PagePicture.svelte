<script lang="ts">
  import { untrack, type Snippet } from 'svelte';
  import type { PagePicture, SourceDocument } from '../../electron/api/contract.ts';
  import { api } from '../shared/connection.ts';
  import { bringToMiddle } from '../shared/in-view.ts';
  import { Job } from '../shared/job.svelte.ts';
  import JobStatus from '../shared/JobStatus.svelte';
  import type { Mark } from './text-parts.ts';

  interface Props {
    source: SourceDocument;
    page: number;
    mark: Mark | undefined;
    /** Shown until the page is drawn, and if it cannot be. */
    otherwise: Snippet;
  }

  const { source, page, mark, otherwise }: Props = $props();
  const job = new Job<PagePicture>();
  let enlarged = $state(false);

  $effect(() => {
    const request = { file: source.file, version: source.version, page, ...mark };
    untrack(() => void job.run('Drawing the page', (call) => api.documents.picture(request, call)));
    return () => job.cancel();
  });
</script>

{#if job.result}
  {const { image, width, height, boxes } = $derived(job.result)}
  <button
    class={{ enlarged }}
    aria-label="{enlarged ? 'Shrink' : 'Enlarge'} page {page}"
    onclick={() => (enlarged = !enlarged)}
  >
    <img src={image} {width} {height} alt="" />
    {#key enlarged}
      {#each boxes as box, index (index)}
        <mark
          style:left="{100 * box.x}%"
          style:top="{100 * box.y}%"
          style:width="{100 * box.width}%"
          style:height="{100 * box.height}%"
          {@attach index === 0 && bringToMiddle}
        ></mark>
      {/each}
    {/key}
  </button>
{:else}
  <JobStatus {job} cancellable={false} />
  {@render otherwise()}
{/if}

<style>
  button {
    position: relative;
    display: block;
    width: 100%;
    padding: 0;
    border: 0;
    border-radius: 0;
    background: #ffffff;
    box-shadow:
      0 0 0 1px var(--line),
      0 2px 8px #0000001f;
    cursor: zoom-in;
  }

  button:hover:enabled {
    filter: none;
  }

  .enlarged {
    width: 190%;
    cursor: zoom-out;
  }

  img {
    display: block;
    width: 100%;
    height: auto;
  }

  /* The paper is white in either theme. */
  mark {
    position: absolute;
    background: #ffd75e;
    mix-blend-mode: multiply;
  }
</style>
