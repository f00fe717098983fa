<script lang="ts">
  import X from '@lucide/svelte/icons/x';
  import type { LibraryFile } from '../../electron/api/contract.ts';
  import { counted } from '../shared/format.ts';
  import type { OpenLibrary } from './open-library.svelte.ts';
  import Unread from './Unread.svelte';
  import { factsOf, plainly } from './wording.ts';

  const { library, entry }: { library: OpenLibrary; entry: LibraryFile } = $props();
  const { file, name, version, failure, unread, pages } = $derived(entry);
</script>

<li class={{ current: library.viewed?.file === file }}>
  <input
    type="checkbox"
    aria-label="Ask only {name}"
    disabled={!version}
    bind:checked={() => library.ticked.has(file), (on) => library.ticked[on ? 'add' : 'delete'](file)}
  />
  <div class="grow">
    {#if version}
      <button class="name" title={file} onclick={() => (library.viewed = { file, name, version })}>
        <span class="clipped">{name}</span>
        <span class="quiet small">{factsOf(entry)}</span>
      </button>
    {:else}
      <p class="clipped" title={file}>{name}</p>
      <p class="small bad verbatim">{plainly(failure ?? '')}</p>
      <button class="link small" disabled={library.scan.running} onclick={() => library.refresh()}>Read again</button>
    {/if}
    {#if unread.length > 0}
      <Unread warns title="{counted(unread.length, pages > 0 ? 'page' : 'part')} unread" parts={unread} />
    {/if}
  </div>
  <button
    class="plain"
    aria-label="Take {name} out"
    title="Take out of the library; the file stays"
    onclick={() => library.change({ remove: [file] })}
  >
    <X />
  </button>
</li>

<style>
  li {
    display: flex;
    align-items: start;
    gap: 8px;
    padding: 5px 2px 5px 8px;
    border-radius: var(--radius);
  }

  .current {
    background: var(--accent-wash);
  }

  li > input {
    flex: none;
    margin-top: 3px;
  }

  .name {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: 0;
    width: 100%;
    padding: 0;
    border: 0;
    background: none;
    font-weight: 400;
    text-align: left;
    cursor: pointer;
  }

  li:not(:hover, :focus-within) .plain {
    opacity: 0;
  }
</style>
