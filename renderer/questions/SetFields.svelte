<script lang="ts">
  import type { SynthMethod } from '../../electron/api/contract.ts';
  import { commandLine } from '../shared/command-line.ts';
  import CommandLine from '../shared/CommandLine.svelte';
  import SpeakerSelect from '../shared/SpeakerSelect.svelte';
  import { wordsOf } from './form.ts';
  import { METHODS } from './methods.ts';
  import MoreSettings from './MoreSettings.svelte';
  import { sets } from './sets.svelte.ts';

  /** `methods` are those that are offered. */
  const { methods = Object.keys(METHODS) as SynthMethod[] }: { methods?: readonly SynthMethod[] } = $props();
  const { form, launch } = sets;
  const { request, usualWriter } = $derived(sets);

  $effect(() => {
    if (!methods.includes(form.method)) form.method = 'simple';
  });
</script>

<fieldset class="stack fields" disabled={launch.running}>
  <div class="who">
    <SpeakerSelect
      label="Writer"
      none={usualWriter ? `The largest here: ${usualWriter}` : 'No model here yet'}
      bind:value={form.writer}
    />
    <label class="field">
      Questions to keep<input type="number" min="1" placeholder="100" bind:value={form.numbers.count} />
    </label>
  </div>

  <fieldset class="methods" aria-label="Method">
    {#each methods as method (method)}
      <label class="choice">
        <input type="radio" name="method" value={method} bind:group={form.method} />
        <span class="grow">
          <strong>{METHODS[method].title}</strong><br /><span class="quiet small">{METHODS[method].text}</span>
        </span>
      </label>
    {/each}
  </fieldset>

  <details>
    <summary>More settings</summary>
    <MoreSettings />
  </details>
  {#if typeof request !== 'string'}
    <details>
      <summary>Command line</summary>
      <CommandLine title="The same set from a terminal" command={commandLine(wordsOf(request))} />
    </details>
  {/if}
</fieldset>

<style>
  .fields {
    gap: 16px;
  }

  .who {
    display: grid;
    grid-template-columns: minmax(0, 1fr) 150px;
    gap: 12px;
  }

  .methods {
    display: grid;
    grid-template-columns: repeat(auto-fill, minmax(205px, 1fr));
    gap: 8px;
  }

  .choice {
    gap: 9px;
    padding: 10px 12px;
    line-height: 1.35;
  }

  .choice input {
    margin-top: 2px;
  }
</style>
