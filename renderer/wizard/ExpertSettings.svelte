<script lang="ts">
  import { RESEARCH_SETTINGS, RL_SETTINGS, SFT_SETTINGS, withSetting, written } from './settings.ts';
  import { wizard } from './wizard.svelte.ts';
</script>

<div class="stack">
  {#each Object.entries(wizard.isResearch ? RESEARCH_SETTINGS : wizard.isRl ? RL_SETTINGS : SFT_SETTINGS) as [title, settings] (title)}
    <h2 class="quiet">{title}</h2>
    <fieldset class="list" disabled={wizard.launch.running}>
      {#each settings as setting (setting.key)}
        {const { key, label, help, usual, choices, read } = $derived(setting)}
        {const control = $derived({
          id: key,
          'aria-describedby': `${key}-help`,
          onchange: ({ currentTarget }: { currentTarget: { value: string } }) =>
            (wizard.overrides = withSetting(wizard.overrides, setting, currentTarget.value)),
        })}
        <div class="row">
          <label for={key}>{label}</label>
          <span class="quiet grow" id="{key}-help">{help}</span>
          {#if choices}
            <select {...control} value={wizard.overrides[key] ?? (usual ? '' : choices[0])}>
              {#if usual}<option value="">{usual}</option>{/if}
              {#each choices as choice (choice)}<option>{choice}</option>{/each}
            </select>
          {:else}
            <input
              {...control}
              type={read ? 'text' : 'number'}
              step="any"
              placeholder={written(wizard.suggested[key]) || usual}
              value={written(wizard.overrides[key])}
            />
          {/if}
        </div>
      {/each}
    </fieldset>
  {/each}
</div>

<style>
  h2 {
    font-size: 12px;
  }

  .list > div {
    padding-block: 6px;
  }

  label {
    flex: 0 0 140px;
    font-weight: 500;
  }

  input,
  select {
    flex: 0 0 132px;
  }
</style>
