<script lang="ts">
  import { untrack } from 'svelte';
  import type { SynthMethod } from '../../electron/api/contract.ts';
  import { shelf } from '../documents/shelf.svelte.ts';
  import { METHODS } from '../questions/methods.ts';
  import SetFields from '../questions/SetFields.svelte';
  import { sets } from '../questions/sets.svelte.ts';
  import { wording } from '../questions/wording.ts';
  import JobStatus from '../shared/JobStatus.svelte';
  import { lab } from '../shared/lab.svelte.ts';
  import StepFrame from './StepFrame.svelte';
  import { wizard } from './wizard.svelte.ts';

  const WITH_ANSWERS = (Object.keys(METHODS) as SynthMethod[]).filter((method) => method !== 'actions');

  const obstacle = $derived(typeof sets.request === 'string' ? sets.request : undefined);

  // A reload may have come since the documents were chosen.
  $effect(() =>
    untrack(() => {
      if (!shelf.current?.details) void lab.attempt(() => shelf.refresh().then(() => shelf.current?.lookForChanges()));
    }),
  );

  async function start(): Promise<void> {
    const library = shelf.current?.id;
    const set = await sets.start();
    if (set) wizard.questions.choose({ set, library });
  }
</script>

<StepFrame
  title="Have questions written"
  text="The writer drafts them from “{shelf.name}”. It need not be the model that learns, and a larger one keeps more of its drafts."
  next="Write the questions"
  ready={!obstacle && !sets.launch.running}
  onNext={start}
>
  <SetFields methods={WITH_ANSWERS} />

  {#snippet status()}
    {#if obstacle && !shelf.current?.scan.running}<p class="quiet" role="status">{obstacle}</p>{/if}
    <JobStatus job={sets.launch} {wording} />
  {/snippet}
</StepFrame>
