<script lang="ts">
  import type { ReadingPlan } from '../../electron/api/contract.ts';
  import { forWindow } from '../shared/messages.ts';
  import WindowFields from '../shared/WindowFields.svelte';
  import { choices } from './choices.svelte.ts';
  import ResearchFields from './research/ResearchFields.svelte';
  import RouteNote from './RouteNote.svelte';
  import { about, MODES } from './wording.ts';

  const NEEDS_WEIGHTS = 'Needs a model on this computer.';
  const SERVER_AUTO = 'Researches, or sweeps if each file is to have a row.';

  const { plan, hasQuestion }: { plan: ReadingPlan | undefined; hasQuestion: boolean } = $props();
  const modes = Object.keys(MODES) as (keyof typeof MODES)[];
  const hasTimes = $derived(plan !== undefined);

  /** Again once the times have come, since they make the list above longer. */
  function bringIntoView(fields: HTMLElement): void {
    fields.scrollIntoView({ block: hasTimes ? 'end' : 'nearest' });
  }
</script>

<div class="stack tight picker">
  <div class="stack tight" role="radiogroup" aria-label="How to read">
    {#each modes as mode (mode)}
      {const auto = $derived(mode === 'auto' && hasQuestion && !choices.setsUpResearch ? plan : undefined)}
      {const cost = $derived(mode === 'auto' ? auto?.modes[auto.mode] : plan?.modes[mode])}
      {const refusal = $derived(
        cost && 'refusal' in cost ? cost.refusal : choices.allows(mode) ? undefined : NEEDS_WEIGHTS,
      )}
      {const reason = $derived(mode === 'auto' && choices.onServer ? SERVER_AUTO : auto?.reason)}
      <label class="choice">
        <input type="radio" value={mode} disabled={mode !== 'auto' && !!refusal} bind:group={choices.mode} />
        <strong>{MODES[mode].title}</strong>
        <span class="grow quiet small">
          {forWindow(refusal ?? reason ?? MODES[mode].text)}
          {#if mode === 'whole' && cost && 'seconds' in cost}<RouteNote {...cost} />{/if}
        </span>
        {#if cost && 'seconds' in cost}
          <span class="badge">{auto ? `${MODES[auto.mode].title}, ` : ''}{about(cost.seconds)}</span>
        {:else if refusal}
          <span class="badge warn">Not possible</span>
        {/if}
      </label>
    {/each}
  </div>
  {#if choices.mode === 'research'}
    <div {@attach bringIntoView}><ResearchFields /></div>
  {:else}
    <label class="row thinking">
      Thinking before the answer
      <select bind:value={choices.thinking}>
        <option value="auto">As the model does</option>
        <option value="on">On</option>
        <option value="off">Off</option>
      </select>
    </label>
    {#if choices.allows('whole')}
      <details class="window">
        <summary>Long texts in Whole mode</summary>
        <WindowFields bind:options={choices.window} />
      </details>
    {/if}
  {/if}
</div>

<style>
  .picker {
    max-height: 56vh;
    padding-bottom: 8px;
    border-bottom: 1px solid var(--line);
    overflow-y: auto;
  }

  .choice {
    padding: 5px 10px;
  }

  .choice:not(:has(:checked)) {
    border-color: transparent;
  }

  strong {
    width: 66px;
  }

  .small {
    padding-top: 1px;
    overflow-wrap: anywhere;
  }

  .thinking,
  .window {
    padding: 4px 11px 2px;
  }
</style>
