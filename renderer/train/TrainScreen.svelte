<script lang="ts">
  import type { Library, Overview, RunSummary } from '../../electron/api/contract.ts';
  import { api, messageOf } from '../shared/connection.ts';
  import { Launcher } from './launcher.svelte.ts';
  import NewRunForm from './NewRunForm.svelte';
  import RunList from './RunList.svelte';
  import RunView from './RunView.svelte';

  /** Other processes add runs and models too. */
  const REFRESH_INTERVAL = 1500;

  let overview = $state.raw<Overview>();
  let list = $state.raw<Library>();
  let runs = $state.raw<RunSummary[]>([]);
  let chosen = $state<string>();
  let failure = $state<string>();
  const selected = $derived(runs.find(({ run }) => run === chosen)?.run ?? runs[0]?.run);

  async function refresh(): Promise<void> {
    try {
      overview ??= await api.overview();
      [list, { runs }] = await Promise.all([api.models.list(), api.runs.list()]);
      failure = undefined;
    } catch (error) {
      failure = messageOf(error);
    }
  }

  const launcher = new Launcher((run) => {
    chosen = run;
    void refresh();
  });

  void refresh();
  $effect(() => {
    const timer = setInterval(() => void refresh(), REFRESH_INTERVAL);
    return () => clearInterval(timer);
  });
</script>

<div class="screen">
  <aside>
    {#if overview && list}<NewRunForm {list} sampleData={overview.sampleData} {launcher} />{/if}
    {#if runs.length > 0}<RunList {runs} {selected} onSelect={(run) => (chosen = run)} />{/if}
  </aside>
  <main>
    {#if failure}
      <p class="failure empty" role="alert">{failure}</p>
    {:else if selected}
      {#key selected}<RunView run={selected} {launcher} />{/key}
    {:else if list}
      <div class="empty">
        <img src="/icon.svg" alt="" width="48" height="48" />
        <h1>Teach a model with your examples</h1>
        <p class="quiet">
          Pick a model and a file of prompts and answers, or use the sample. The loss is drawn here as it learns, and
          your data stays on this machine.
        </p>
      </div>
    {/if}
  </main>
</div>

<style>
  .screen {
    display: grid;
    grid-template-columns: 320px minmax(0, 1fr);
    height: 100vh;
  }

  aside,
  main {
    display: flex;
    flex-direction: column;
    overflow-y: auto;
  }

  aside {
    gap: 26px;
    padding: 22px 20px;
    border-right: 1px solid var(--line);
    background: var(--panel);
  }

  main {
    gap: 16px;
    padding: 22px 28px;
  }

  .empty {
    display: grid;
    justify-items: center;
    gap: 10px;
    max-width: 380px;
    margin: auto;
    text-align: center;
  }

  h1 {
    font-size: 19px;
  }
</style>
