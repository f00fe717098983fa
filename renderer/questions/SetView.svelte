<script lang="ts">
  import Confirm from '../shared/Confirm.svelte';
  import { moment } from '../shared/format.ts';
  import Heading from '../shared/Heading.svelte';
  import { wizard } from '../wizard/wizard.svelte.ts';
  import { followSet } from './follow.svelte.ts';
  import SaveRowsDialog from './SaveRowsDialog.svelte';
  import SetBody from './SetBody.svelte';
  import { sets } from './sets.svelte.ts';

  const { set }: { set: string } = $props();
  const polled = followSet(() => set);
  const report = $derived(polled.value);
  const title = $derived(report ? sets.titleOf(report.title) : 'Questions');
  let dialog = $state<'save' | 'delete'>();
  const close = (): void => (dialog = undefined);
</script>

<Heading {title} text={report && `Begun ${moment(report.created)}. Read some before you train on them.`}>
  <div class="row">
    {#if report && report.status !== 'running' && report.rows + report.heldOutRows > 0}
      <button class="primary" disabled={report.rows === 0} onclick={() => wizard.trainOn(set)}>Train on them</button>
      <button onclick={() => (dialog = 'save')}>Save rows…</button>
    {/if}
    <button onclick={() => (dialog = 'delete')}>Delete…</button>
    <button onclick={() => sets.show('')}>All sets</button>
  </div>
</Heading>

<SetBody {set} {polled} />

{#if dialog === 'save' && report}
  <SaveRowsDialog {report} {title} onClose={close} />
{:else if dialog === 'delete'}
  <Confirm
    title="Delete this set?"
    text="Its questions and your reviews go for good. Saved rows, and models that were trained on it, stay."
    verb="Delete"
    action={() => sets.remove(set)}
    onClose={close}
  />
{/if}
