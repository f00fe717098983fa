<script lang="ts">
  import { untrack } from 'svelte';
  import type { DataSource } from '../data/data-source.svelte.ts';
  import DataFindings from '../data/DataFindings.svelte';
  import DataPicker from '../data/DataPicker.svelte';
  import { RewardDraft } from '../rewards/reward-draft.svelte.ts';
  import RewardBuilder from '../rewards/RewardBuilder.svelte';
  import Dialog from '../shared/Dialog.svelte';
  import JobStatus from '../shared/JobStatus.svelte';
  import type { TestSet } from './merging.svelte.ts';

  const { source, onAdd }: { source: DataSource; onAdd: (set: TestSet) => void } = $props();

  const draft = new RewardDraft(untrack(() => source));
  let system = $state('');

  function add(): void {
    const [{ request }, { reward }] = [source, draft];
    if (!request || !reward) return;
    onAdd({ ...request, reward, system: system.trim() || undefined });
    source.close();
  }
</script>

<Dialog title="Add a data set" wide onClose={() => source.close()} onSubmit={add}>
  <DataPicker {source} />
  <JobStatus job={source.check} cancellable={false} />
  {#if source.check.result}<DataFindings report={source.check.result} />{/if}
  <label class="field">
    Instruction<textarea placeholder="The one that the fine-tunes were trained with" bind:value={system}></textarea>
  </label>
  <RewardBuilder {draft} title="Scoring" />
  {#snippet buttons()}
    <button type="button" onclick={() => source.close()}>Cancel</button>
    <button class="primary" disabled={!source.check.result?.usable || !draft.reward}>Add</button>
  {/snippet}
</Dialog>
