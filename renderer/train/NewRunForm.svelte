<script lang="ts">
  import type { Library, Recipe } from '../../electron/api/contract.ts';
  import { api, shell } from '../shared/connection.ts';
  import { bytes, fileName } from '../shared/format.ts';
  import type { Launcher } from './launcher.svelte.ts';

  const OTHER = '';

  const { list, sampleData, launcher }: { list: Library; sampleData: string; launcher: Launcher } = $props();

  const installed = $derived(list.models.filter(({ trainable, present }) => trainable && present));
  const offered = $derived(
    list.catalogue.models.filter(
      ({ weights, gguf }) => !installed.some(({ source }) => source === weights || source === gguf),
    ),
  );

  let picked = $state<string>();
  const choice = $derived(
    picked === OTHER || [...installed, ...offered].some(({ name }) => name === picked)
      ? picked
      : ((installed.find(({ name }) => picked && name.startsWith(picked)) ?? installed[0])?.name ??
          list.catalogue.default),
  );
  let otherModel = $state('');
  let data = $state('');
  const settings = $state<Pick<Recipe, 'method' | 'epochs' | 'batch' | 'lr' | 'rank'>>({
    method: 'sft',
    epochs: 2,
    batch: 8,
    lr: 0.0002,
    rank: 16,
  });

  const columns = $state({ prompt: '', answer: '' });

  const hubRefused = $derived(launcher.error?.includes(list.catalogue.fallback) ?? false);

  function start(event?: SubmitEvent): void {
    event?.preventDefault();
    const named = {
      promptColumn: columns.prompt.trim() || undefined,
      answerColumn: columns.answer.trim() || undefined,
    };
    const recipe = { model: choice || otherModel.trim(), data: data.trim(), ...settings, ...named };
    void launcher.launch((call) => api.runs.train(recipe, call));
  }

  function startWithFallback(): void {
    picked = list.catalogue.fallback;
    start();
  }

  function useSample(): void {
    data = sampleData;
    settings.lr = 0.001;
  }

  function drop(event: DragEvent): void {
    event.preventDefault();
    const file = event.dataTransfer?.files[0];
    if (file && shell) data = shell.pathOf(file);
  }
</script>

<svelte:document ondragover={(event) => event.preventDefault()} ondrop={drop} />

<form onsubmit={start} aria-labelledby="new-run">
  <h2 id="new-run">New run</h2>

  <div class="field">
    <label for="model">Model</label>
    <select id="model" value={choice} onchange={(event) => (picked = event.currentTarget.value)}>
      {#if installed.length > 0}
        <optgroup label="On this machine">
          {#each installed as { name } (name)}<option value={name}>{name}</option>{/each}
        </optgroup>
      {/if}
      <optgroup label="To download">
        {#each offered as { name, title } (name)}<option value={name}>{title}</option>{/each}
      </optgroup>
      <option value={OTHER}>Another model…</option>
    </select>
    {#if choice === OTHER}
      <div class="row">
        <input aria-label="Other model" placeholder="File, folder, Hub name or run" required bind:value={otherModel} />
        {#if shell}
          <button
            type="button"
            aria-label="Choose a model"
            onclick={async () => (otherModel = (await shell?.chooseFile('model')) ?? otherModel)}
          >
            Choose…
          </button>
        {/if}
      </div>
    {/if}
  </div>

  <div class="field">
    <label for="data">Examples</label>
    <div class="row">
      <input id="data" placeholder="Path of a CSV or JSONL file" title={data} required bind:value={data} />
      {#if shell}
        <button
          type="button"
          aria-label="Choose a file"
          onclick={async () => (data = (await shell?.chooseFile('data')) ?? data)}
        >
          Choose…
        </button>
      {/if}
    </div>
    <p class="quiet">
      {#if data}{fileName(data)}{:else}A prompt and an answer a row.{/if}
      {#if data !== sampleData}<button type="button" class="link" onclick={useSample}>Use the sample</button>{/if}
    </p>
  </div>

  <details open={launcher.error?.includes('-column')}>
    <summary>Columns</summary>
    <div class="pairs">
      <label>Prompt column <input placeholder="Guessed" bind:value={columns.prompt} /></label>
      <label>Answer column <input placeholder="Guessed" bind:value={columns.answer} /></label>
    </div>
  </details>

  <div class="field">
    <label for="method">Learn</label>
    <select id="method" bind:value={settings.method}>
      <option value="sft">Replies to prompts</option>
      <option value="cpt">Plain text</option>
    </select>
  </div>

  <div class="pairs">
    <label>Epochs <input type="number" min="0.01" step="any" required bind:value={settings.epochs} /></label>
    <label>Batch <input type="number" min="1" required bind:value={settings.batch} /></label>
    <label>Learning rate <input type="number" min="0" step="any" required bind:value={settings.lr} /></label>
    <label>Rank <input type="number" min="1" max="512" required bind:value={settings.rank} /></label>
  </div>

  {#if launcher.progress}
    {const { label, done, total, unit } = $derived(launcher.progress)}
    <div class="field" role="status">
      <span>
        {label}…{#if unit && done !== undefined && total}&nbsp;<span class="quiet">
            {bytes(done)} of {bytes(total)}
          </span>{/if}
      </span>
      {#if total}<progress aria-label={label} value={done} max={total}></progress>{/if}
    </div>
    {#if launcher.cancellable}<button type="button" onclick={() => launcher.cancel()}>Cancel</button>{/if}
  {:else}
    <button class="primary">Start training</button>
  {/if}

  {#if launcher.error}
    <p class="failure" role="alert">{launcher.error}</p>
    {#if hubRefused}<button type="button" onclick={startWithFallback}>Train SmolLM2 instead</button>{/if}
  {/if}
</form>

<style>
  form {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: 12px;
  }

  .field,
  .pairs label {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: 4px;
    overflow-wrap: anywhere;
  }

  details[open] summary {
    margin-bottom: 6px;
  }

  .row {
    display: flex;
    gap: 6px;
  }

  .row input {
    flex: 1;
  }

  .row button {
    flex: none;
  }

  .pairs {
    display: grid;
    grid-template-columns: 1fr 1fr;
    gap: 10px;
  }
</style>
