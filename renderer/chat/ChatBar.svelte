<script lang="ts">
  import Columns2 from '@lucide/svelte/icons/columns-2';
  import SlidersHorizontal from '@lucide/svelte/icons/sliders-horizontal';
  import { percent } from '../shared/format.ts';
  import { lab } from '../shared/lab.svelte.ts';
  import type { ModelChoice } from '../shared/model-choices.ts';
  import ModelSelect from '../shared/ModelSelect.svelte';
  import WindowFields from '../shared/WindowFields.svelte';
  import { chat } from './chat.svelte.ts';

  const { choices }: { choices: readonly ModelChoice[] } = $props();
  const { sides, settings } = $derived(chat.conversation);
  let showsSettings = $state(false);

  /** An emptied field gives null. */
  const within = (value: number | null | undefined, least: number, most: number): number | undefined =>
    typeof value === 'number' ? Math.min(most, Math.max(least, value)) : undefined;

  /** Beside a fine-tune goes its base, under the same instruction; beside anything else, the next model. */
  function toggleSecond(): void {
    if (sides.length > 1) return void sides.pop();
    const first = sides[0]?.model ?? '';
    const tuned = lab.runs.find(({ run }) => run === first);
    const base = choices.find(({ value }) => value === tuned?.model);
    if (base) {
      settings.system ??= tuned?.habits?.system;
      settings.thinking ??= tuned?.habits?.thinking;
    }
    sides.push({ model: (base ?? choices.find(({ value }) => value !== first))?.value ?? first, strength: 1 });
  }
</script>

<div class="stack bar">
  <div class="row top">
    {#each sides as side, index (index)}
      <div class="field grow">
        <ModelSelect label={index === 0 ? 'Model' : 'Second model'} bind:value={side.model} />
        {#if choices.some(({ value, hasAdapter }) => value === side.model && hasAdapter)}
          <label class="row small quiet">
            Adapter strength
            <input class="grow" type="range" min="0" max="2" step="0.05" bind:value={side.strength} />
            <span class="amount" aria-hidden="true">{percent(side.strength)}</span>
          </label>
        {/if}
      </div>
    {/each}
    <button
      class="plain"
      aria-label="Two models side by side"
      title="Two models side by side"
      aria-pressed={sides.length > 1}
      onclick={toggleSecond}
    >
      <Columns2 />
    </button>
    <button
      class="plain"
      aria-label="Settings"
      title="Settings"
      aria-expanded={showsSettings}
      onclick={() => (showsSettings = !showsSettings)}
    >
      <SlidersHorizontal />
    </button>
  </div>

  {#if showsSettings}
    <label class="field">
      Instruction
      <textarea
        placeholder="The one that each model was trained with, if any"
        bind:value={() => settings.system ?? '', (text) => (settings.system = text || undefined)}></textarea>
    </label>
    <div class="row">
      <label class="field grow">
        Thinking
        <select bind:value={() => settings.thinking ?? 'auto', (mode) => (settings.thinking = mode)}>
          <option value="auto">As the model does</option>
          <option value="on">On</option>
          <option value="off">Off</option>
        </select>
      </label>
      <label class="field grow">
        Temperature
        <input
          type="number"
          min="0"
          max="5"
          step="0.1"
          placeholder="0, or 0.6 when thinking"
          bind:value={() => settings.temperature, (value) => (settings.temperature = within(value, 0, 5))}
        />
      </label>
      <label class="field grow">
        Longest reply
        <input
          type="number"
          min="1"
          placeholder="512 tokens"
          bind:value={
            () => settings.maxNewTokens,
            (value) => (settings.maxNewTokens = within(value && Math.round(value), 1, 2 ** 20))
          }
        />
      </label>
    </div>
    <details>
      <summary>Long conversations</summary>
      <WindowFields bind:options={chat.conversation.settings} />
    </details>
  {/if}
</div>

<style>
  .bar {
    padding: 14px 16px 12px 24px;
    border-bottom: 1px solid var(--line);
  }

  .top {
    align-items: start;
  }

  .amount {
    min-width: 34px;
    text-align: right;
  }

  .plain:is([aria-pressed='true'], [aria-expanded='true']) {
    background: var(--selected);
    color: var(--text);
  }
</style>
