<script lang="ts">
  import { wizard, type Draft } from './wizard.svelte.ts';

  interface Setting {
    readonly key: keyof Draft;
    readonly label: string;
    readonly help: string;
    /** Shown where the preset says nothing. */
    readonly usual?: string;
    readonly choices?: readonly string[];
  }

  // prettier-ignore
  const SETTINGS: readonly Setting[] = [
    { key: 'name', label: 'Name', help: 'How the run is listed.', usual: 'The file’s' },
    { key: 'epochs', label: 'Epochs', help: 'Passes over the examples. Too many, and it memorises them.' },
    { key: 'lr', label: 'Learning rate', help: 'The size of each change. Too high diverges; too low learns nothing.' },
    { key: 'batch', label: 'Batch', help: 'Rows for each change. More is steadier, and needs no more memory.' },
    { key: 'rank', label: 'Rank', help: 'The size of the LoRA adapter, the small part that is trained.', usual: 'Its own' },
    { key: 'alpha', label: 'Alpha', help: 'How strongly the adapter counts.', usual: '2 × rank' },
    { key: 'maxLength', label: 'Longest row', help: 'In tokens. Longer rows are cut, which saves memory.', usual: 'No limit' },
    { key: 'schedule', label: 'Schedule', help: 'How the learning rate falls towards the end.', choices: ['linear', 'cosine', 'constant'] },
    { key: 'holdOut', label: 'Held-out share', help: 'Rows kept to compare base and tuned, unless a file has them.', usual: '0.2' },
    { key: 'validation', label: 'Validation share', help: 'Rows kept to choose the best step.', usual: '0.1' },
    { key: 'patience', label: 'Patience', help: 'Validations without a gain that end the run. 0 never ends it.', usual: '4' },
    { key: 'thinking', label: 'Thinking', help: 'Whether it reasons before it answers. Auto follows the data.', choices: ['auto', 'on', 'off'] },
    { key: 'seed', label: 'Seed', help: 'The same seed gives the same run.', usual: '0' },
    { key: 'device', label: 'Device', help: 'Auto takes the best GPU that passes its self-test.', choices: ['auto', 'cpu'] },
    { key: 'memoryLimit', label: 'Memory limit', help: 'In gigabytes. With less, training is slower.', usual: 'What is free' },
  ];

  function set({ key, choices }: Setting, given: string): void {
    const others = Object.entries(wizard.overrides).filter(([other]) => other !== key);
    const value = choices || key === 'name' ? given : Number(given);
    wizard.overrides = Object.fromEntries(given.trim() ? [...others, [key, value]] : others);
  }
</script>

<fieldset class="list" disabled={wizard.launch.running}>
  {#each SETTINGS as setting (setting.key)}
    {const { key, label, help, usual, choices } = setting}
    {const control = { id: key, 'aria-describedby': `${key}-help` }}
    <div class="row">
      <label for={key}>{label}</label>
      <span class="quiet grow" id="{key}-help">{help}</span>
      {#if choices}
        <select
          {...control}
          value={wizard.overrides[key] ?? choices[0]}
          onchange={(event) => set(setting, event.currentTarget.value)}
        >
          {#each choices as choice (choice)}<option>{choice}</option>{/each}
        </select>
      {:else}
        <input
          {...control}
          type={key === 'name' ? 'text' : 'number'}
          step="any"
          placeholder={wizard.suggested[key]?.toString() ?? usual}
          value={wizard.overrides[key] ?? ''}
          onchange={(event) => set(setting, event.currentTarget.value)}
        />
      {/if}
    </div>
  {/each}
</fieldset>

<style>
  .list > div {
    padding-block: 6px;
  }

  label {
    flex: 0 0 116px;
    font-weight: 500;
  }

  input,
  select {
    flex: 0 0 124px;
  }
</style>
