<script lang="ts">
  import { resume } from '../runs/launch.svelte.ts';
  import { lab } from '../shared/lab.svelte.ts';
  import { navigation } from '../shared/navigation.svelte.ts';
  import Notice from '../shared/Notice.svelte';

  let declined = $state(localStorage.getItem('declined')?.split(' ') ?? []);
  const offered = $derived(
    lab.runs.findLast(({ run, cutShort }) => cutShort && !declined.includes(run) && run !== navigation.run),
  );

  function decline(run: string): void {
    declined = [...declined.filter((id) => lab.runs.some((one) => one.run === id && one.cutShort)), run];
    localStorage.setItem('declined', declined.join(' '));
  }

  function accept(run: string): void {
    navigation.go('runs', run);
    void resume(run);
  }
</script>

{#if lab.failure ?? offered}
  <div class="stack">
    {#if lab.failure}
      <Notice tone="bad" text={lab.failure}><button onclick={() => (lab.failure = undefined)}>Dismiss</button></Notice>
    {/if}
    {#if offered}
      {const { run, name } = $derived(offered)}
      <Notice title="“{name}” was interrupted" text="It can go on from where it was last saved.">
        <button onclick={() => decline(run)}>Not now</button>
        <button class="primary" onclick={() => accept(run)}>Resume it</button>
      </Notice>
    {/if}
  </div>
{/if}

<style>
  div {
    padding: 12px 16px 0;
  }
</style>
