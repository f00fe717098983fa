<script lang="ts">
  import { untrack } from 'svelte';
  import type { RunDetails } from '../../electron/api/contract.ts';
  import { api } from '../shared/connection.ts';
  import Dialog from '../shared/Dialog.svelte';
  import { count, listed } from '../shared/format.ts';
  import JobStatus from '../shared/JobStatus.svelte';
  import { navigation } from '../shared/navigation.svelte.ts';
  import type { Overrides } from '../wizard/settings.ts';
  import { changeableIn, changesIn, flagOf, settingText } from './changes.ts';
  import { Launch } from './launch.svelte.ts';

  /** Their fields are there from the start. */
  const USUAL = ['method', 'steps', 'epochs', 'lr', 'entropyBand'];

  interface Props {
    details: RunDetails;
    /** What is filled in at first. */
    change?: Overrides;
    onClose: () => void;
  }

  const { details, change = {}, onClose }: Props = $props();
  const { run, checkpoints } = $derived(details);
  const recipe: Overrides = $derived(details.recipe);

  const settings = $derived(changeableIn(recipe));
  const fields: Record<string, string> = $state(
    untrack(() =>
      Object.fromEntries(
        settings
          .filter(({ key }) => USUAL.includes(key) || key in change)
          .map(({ key }) => [key, settingText(change[key] ?? recipe[key])]),
      ),
    ),
  );
  let from = $state(untrack(() => run));
  let seeds = $state(1);
  let name = $state('');
  const launch = new Launch();

  const changes = $derived(changesIn(fields, recipe));
  const suggestedName = $derived.by(() => {
    const changed = Object.entries(changes).map(([key, value]) => `${flagOf(key)} ${settingText(value)}`);
    return `${details.name}, ${changed.length > 0 ? listed(changed) : 'again'}`.slice(0, 200);
  });

  function add({ currentTarget }: { currentTarget: HTMLSelectElement }): void {
    const setting = settings.find(({ key }) => key === currentTarget.value);
    if (setting) fields[setting.key] = settingText(recipe[setting.key]);
    currentTarget.value = '';
  }

  async function start(): Promise<void> {
    const input = { ...changes, from, name: name.trim() || suggestedName, ...(seeds > 1 && { seeds }) };
    const started = await launch.begin((call) => api.runs.duplicate(input, call));
    if (started) navigation.go('runs', started);
  }

  function close(): void {
    launch.cancel();
    onClose();
  }
</script>

<Dialog title="Duplicate and change" wide onClose={close} onSubmit={start}>
  <p class="quiet">
    The copy has the same data, split, order and seed, so whatever differs comes from your change. It is drawn over the
    original.
  </p>
  <fieldset class="stack" disabled={launch.running} oninput={() => launch.reset()}>
    <label class="row">
      <span class="grow">Start from</span>
      <select bind:value={from}>
        <option value={run}>The beginning</option>
        {#each checkpoints as step (step)}<option value="{run}@{step}">Step {count(step)}</option>{/each}
      </select>
    </label>
    <div class="list">
      {#each settings.filter(({ key }) => key in fields) as { key, label, help, choices } (key)}
        {const was = $derived(settingText(recipe[key]))}
        {const control = $derived({ id: `change-${key}`, 'aria-describedby': `change-${key}-help` })}
        <div class={['row', { changed: key in changes }]}>
          <div class="grow">
            <label for="change-{key}">{label}</label>
            <p class="quiet small" id="change-{key}-help">{help}</p>
          </div>
          {#if key in changes}<span class="small was">was {was || 'not set'}</span>{/if}
          {#if choices}
            <select {...control} bind:value={fields[key]}>
              {#each choices as choice (choice)}<option>{choice}</option>{/each}
            </select>
          {:else}
            <input {...control} placeholder={was || 'Not set'} bind:value={fields[key]} />
          {/if}
        </div>
      {/each}
      <div>
        <select class="wide" aria-label="Change another setting" onchange={add}>
          <option value="">Change another setting…</option>
          {#each settings.filter(({ key }) => !(key in fields)) as { key, label } (key)}<option value={key}>
              {label}
            </option>{/each}
        </select>
      </div>
    </div>
    <div class="row">
      <label for="repeats">Repeats</label>
      <span class="quiet small grow">Each with another seed, to tell a gain from luck.</span>
      <input id="repeats" type="number" required min="1" bind:value={seeds} />
    </div>
    <label class="row">
      Name <input class="wide grow" maxlength="200" placeholder={suggestedName} bind:value={name} />
    </label>
  </fieldset>
  <JobStatus job={launch} cancellable={false} />
  {#snippet buttons()}
    <button type="button" onclick={close}>Cancel</button>
    <button class="primary" disabled={launch.running}>{seeds > 1 ? `Start ${seeds} runs` : 'Start the run'}</button>
  {/snippet}
</Dialog>

<style>
  .list {
    overflow: hidden;
  }

  .list > div {
    padding: 6px 10px;
  }

  label {
    font-weight: 500;
  }

  label > :is(input, select) {
    font-weight: 400;
  }

  .was {
    max-width: 110px;
    overflow-wrap: anywhere;
  }

  .changed {
    background: var(--accent-wash);
  }

  :is(input, select):not(.wide) {
    flex: 0 0 146px;
  }
</style>
