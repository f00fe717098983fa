<script lang="ts">
  import { onDestroy } from 'svelte';
  import { Launch } from '../runs/launch.svelte.ts';
  import { api } from '../shared/connection.ts';
  import Dialog from '../shared/Dialog.svelte';
  import { bytes } from '../shared/format.ts';
  import JobStatus from '../shared/JobStatus.svelte';
  import { lab } from '../shared/lab.svelte.ts';
  import { navigation } from '../shared/navigation.svelte.ts';
  import { candidatesIn, canTrain } from '../wizard/candidates.ts';
  import { choices } from './choices.svelte.ts';
  import { shelf } from './shelf.svelte.ts';

  const { library, onClose }: { library: string; onClose: () => void } = $props();

  const candidates = lab.library ? candidatesIn(lab.library).filter(canTrain) : [];
  const usual = candidates.find(({ value }) => value === choices.model) ?? candidates.find((one) => !one.downloadBytes);
  let model = $state((usual ?? candidates[0])?.value ?? '');
  const launch = new Launch();
  onDestroy(() => launch.cancel());

  async function start(): Promise<void> {
    const name = `Reader of ${shelf.name}`;
    const run = await launch.begin((call) => api.runs.train({ agent: 'memory', model, library, name }, call));
    if (run) navigation.go('runs', run);
  }
</script>

<Dialog title="Train a reader" {onClose} onSubmit={start}>
  <p class="quiet">
    A small model cannot keep notes through a long text until it is taught to. This plants facts in a copy of these
    documents, and trains the model to carry them to the end. Then choose it as the model here, to read in Memory mode.
  </p>
  <label class="field">
    Model to start from
    <select disabled={launch.running} bind:value={model}>
      {#each candidates as { value, title, downloadBytes } (value)}
        <option {value}>{title}{downloadBytes ? ` (a download of ${bytes(downloadBytes)})` : ''}</option>
      {/each}
    </select>
  </label>
  <JobStatus job={launch} cancellable={false} />
  {#snippet buttons()}
    <button type="button" onclick={onClose}>Cancel</button>
    <button class="primary" disabled={!model || launch.running}>Start training</button>
  {/snippet}
</Dialog>
