<script lang="ts">
  import type { StageReport } from '../../electron/api/contract.ts';
  import { sets } from '../questions/sets.svelte.ts';
  import { shell } from '../shared/connection.ts';
  import { count, counted, duration, figure, fileName, percent } from '../shared/format.ts';
  import { lab } from '../shared/lab.svelte.ts';
  import { navigation } from '../shared/navigation.svelte.ts';
  import ProgressLine from '../shared/ProgressLine.svelte';
  import { STATUS_WORDS, wording } from './wording.ts';

  const TONES: Partial<Record<StageReport['status'], string>> = {
    running: 'accent',
    completed: 'good',
    reused: 'good',
    stopped: 'warn',
    failed: 'bad',
  };

  /** `ways` are the names of all the recipe's scores. */
  const { stage, ways }: { stage: StageReport; ways: readonly string[] } = $props();
  const { name, kind, status, progress, message, rows, heldOutRows, seconds, run, set, model, path } = $derived(stage);
  const facts = $derived([
    rows !== undefined && counted(rows, 'row'),
    heldOutRows && `${count(heldOutRows)} held out`,
    kind === 'merge' && model,
    seconds !== undefined && seconds >= 1 && duration(seconds),
  ]);
</script>

<td class="status">
  <div class="field">
    <p class="row wrap">
      <span class={['badge', TONES[status]]}>{STATUS_WORDS[status]}</span>
      {#if run && lab.runs.some((one) => one.run === run)}
        <button class="link" aria-label="Run of {name}" onclick={() => navigation.go('runs', run)}>Run</button>
      {:else if set}
        <button class="link" aria-label="Questions of {name}" onclick={() => sets.show(set)}>Questions</button>
      {:else if path && shell}
        <button class="link" aria-label="File of {name}" title={path} onclick={() => shell?.reveal(path)}>File</button>
      {:else if path && kind === 'export'}
        <span class="verbatim" title={path}>{fileName(path)}</span>
      {/if}
    </p>
    {#if progress}
      <ProgressLine {progress} />
    {:else if facts.some(Boolean)}
      <p class="quiet small verbatim">{facts.filter(Boolean).join(' · ')}</p>
    {/if}
    {#if message && status === 'skipped'}<p class="quiet small verbatim">{wording(message)}</p>{/if}
  </div>
</td>
{#each ways as way (way)}
  {const measured = $derived(stage.scores.find((score) => score.name === way))}
  {const { score, interval, loss, rows: scored } = $derived(measured ?? { name: way })}
  <td class="score" title={scored === undefined ? undefined : `On ${counted(scored, 'row')}`}>
    {#if typeof score === 'number'}
      <div class="field">
        <p>
          <strong>{percent(score)}</strong>
          {#if interval}
            <span class="quiet small">
              <span class="unseen">likely range</span>
              ({Math.round(100 * interval.low)}–{percent(interval.high)})
            </span>
          {/if}
        </p>
        <progress aria-hidden="true" value={score} max="1"></progress>
      </div>
    {:else if typeof loss === 'number'}
      <span class="quiet">Loss</span> <strong>{figure(loss)}</strong>
    {:else if measured}
      <span class="quiet">–</span>
    {/if}
  </td>
{/each}

<style>
  .status {
    width: 26%;
    min-width: 130px;
  }

  .status .field {
    gap: 1px;
  }

  .score {
    width: 16%;
    white-space: nowrap;
  }
</style>
