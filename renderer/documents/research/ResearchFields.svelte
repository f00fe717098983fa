<script lang="ts">
  import type { ToolName } from '../../../electron/api/contract.ts';
  import { choices } from '../choices.svelte.ts';
  import { LOCAL_TOOLS, WEB_TOOLS, type ResearchOptions } from './options.ts';
  import StrategySelect from './StrategySelect.svelte';
  import { web } from './web.svelte.ts';
  import WebSwitch from './WebSwitch.svelte';
  import { TOOLS } from './wording.ts';

  type Limit = Exclude<keyof ResearchOptions, 'agent' | 'tools' | 'combine'>;

  const { research, trained, tools } = $derived(choices);

  function tick(tool: ToolName, on: boolean): void {
    research.tools = on ? [...tools, tool] : tools.filter((one) => one !== tool);
  }
</script>

{#snippet limit(key: Limit, label: string, usual: number | string, help: string)}
  <label class="row" title={help}>
    {label}
    <input
      type="number"
      min={key === 'minSteps' ? 0 : 1}
      placeholder={String(usual)}
      bind:value={() => research[key] ?? null, (value) => (research[key] = value ?? undefined)}
    />
  </label>
{/snippet}

<div class="stack well" role="group" aria-label="How to research">
  <StrategySelect trained={trained?.agent} bind:value={research.agent} />
  <div class="row wrap spaced" role="group" aria-label="Tools">
    {#each [...LOCAL_TOOLS, ...(web.isOn ? WEB_TOOLS : [])] as tool (tool)}
      {const isLast = $derived(tools.length === 1 && tools.includes(tool))}
      <label class="row">
        <input
          type="checkbox"
          aria-disabled={isLast}
          title={isLast ? 'It needs one tool at least' : undefined}
          onclick={(event) => isLast && event.preventDefault()}
          bind:checked={() => tools.includes(tool), (on) => tick(tool, on)}
        />
        {TOOLS[tool].title}
      </label>
    {/each}
  </div>
  <div class="row wrap spaced">
    {@render limit('maxSteps', 'Most steps', 16, 'Calls of tools, after which it must answer')}
    {@render limit('runs', 'Runs', 1, 'Each researches the question afresh, and their answers become one')}
    {#if (research.runs ?? 1) > 1}
      <select
        aria-label="How the runs become one answer"
        bind:value={() => research.combine ?? 'synthesis', (combine) => (research.combine = combine)}
      >
        <option value="synthesis">Write one answer from all</option>
        <option value="judge">Let a judge pick the best</option>
      </select>
    {/if}
    <span class="grow"></span>
    {#if Object.values<unknown>(research).some((value) => value !== undefined)}
      <button class="link small" onclick={() => (choices.research = {})}>
        {trained ? 'Reset to how it was trained' : 'Reset'}
      </button>
    {/if}
  </div>
  <details>
    <summary>More limits</summary>
    <div class="row wrap spaced">
      {@render limit('minSteps', 'Fewest steps', 1, 'It may not answer before so many')}
      {@render limit('maxSeconds', 'Most seconds', 'Any', 'For each run')}
      {@render limit('window', 'Window', trained?.window ?? 8192, 'The most tokens that the model holds at once')}
      {@render limit('maxNewTokens', 'Longest reply', 512, 'The most tokens that it writes in one step')}
    </div>
  </details>
  <WebSwitch />
</div>

<style>
  .well {
    gap: 8px;
  }

  .spaced {
    gap: 6px 16px;
  }

  [type='number'] {
    width: 76px;
  }

  summary {
    font-weight: 400;
  }
</style>
