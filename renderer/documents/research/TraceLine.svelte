<script lang="ts">
  import Excerpt from '../../shared/Excerpt.svelte';
  import type { Line } from './trace.ts';
  import { wordChanges } from './word-changes.ts';
  import { labelOf } from './wording.ts';

  const { line }: { line: Line } = $props();
  const { kind, text, before, failed } = $derived(line);
</script>

<dt class={['small', failed ? 'bad' : kind === 'warning' ? 'warn' : 'quiet']}>
  {labelOf(line)}{before === text ? ', unchanged' : before === undefined ? '' : ', changed'}
</dt>
<dd class="verbatim" dir="auto" data-kind={kind}>
  {#if before !== undefined && before !== text}
    {#each wordChanges(before, text) as change, index (index)}
      {#if change.kind === 'added'}
        <ins>{change.text}</ins>
      {:else if change.kind === 'removed'}
        <del>{change.text}</del>
      {:else}
        {change.text}
      {/if}
    {/each}
  {:else}
    <Excerpt {text} />
  {/if}
</dd>

<style>
  dt {
    padding-top: 1px;
  }

  [data-kind='result'] {
    padding-left: 8px;
    border-left: 2px solid var(--edge);
    color: var(--quiet);
    font-size: 12px;
  }

  ins {
    background: var(--good-wash);
    color: var(--good);
  }

  del {
    margin-inline-end: 2px;
    background: var(--bad-wash);
    color: var(--bad);
  }

  /* Few screen readers tell of these elements by themselves. */
  ins::before {
    content: '' / ' added: ';
  }

  del::before {
    content: '' / ' removed: ';
  }

  :is(ins, del)::after {
    content: '' / ' end of change ';
  }
</style>
