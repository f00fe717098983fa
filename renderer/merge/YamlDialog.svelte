<script lang="ts">
  import { onMount } from 'svelte';
  import { api, messageOf } from '../shared/connection.ts';
  import Dialog from '../shared/Dialog.svelte';
  import FilePicker from '../shared/FilePicker.svelte';
  import { saveText } from '../shared/files.ts';
  import Notice from '../shared/Notice.svelte';
  import { merging } from './merging.svelte.ts';

  const { onClose }: { onClose: () => void } = $props();
  let yaml = $state('');
  let error = $state<string>();

  const showing = (work: Promise<unknown>) => void work.catch((failure: unknown) => (error = messageOf(failure)));

  onMount(() => {
    // With the base that was left to the default, where that is known.
    const config = merging.survey.result?.config ?? merging.config;
    if (merging.isComplete) showing(api.merges.yaml({ config }).then((text) => (yaml ||= text)));
  });
</script>

<Dialog title="The merge as YAML" wide {onClose} onSubmit={() => showing(merging.read({ yaml }).then(onClose))}>
  <p class="quiet">In mergekit’s format, for <code>whetstone merge</code>. Paste a published one, or change this.</p>
  <textarea aria-label="YAML" spellcheck="false" bind:value={yaml}></textarea>
  {#if error}<Notice tone="bad" text={error} />{/if}
  {#snippet buttons()}
    <FilePicker kind="merge" label="Open" onPick={(file: string) => showing(merging.read({ file }).then(onClose))} />
    <button type="button" disabled={!yaml} onclick={() => saveText('merge.yaml', yaml)}>Save…</button>
    <span class="grow"></span>
    <button type="button" onclick={onClose}>Cancel</button>
    <button class="primary" disabled={!yaml}>Use it</button>
  {/snippet}
</Dialog>

<style>
  textarea {
    min-height: 240px;
    max-height: 50vh;
    font-family: ui-monospace, monospace;
  }
</style>
