<script lang="ts">
  import type { RunDetails } from '../../electron/api/contract.ts';
  import Table from '../shared/Table.svelte';

  const { samples }: { samples: NonNullable<RunDetails['samples']> } = $props();

  /** Undefined follows the latest. */
  let chosen = $state<number>();
  const latest = $derived(samples.steps.length - 1);
  const shown = $derived(samples.steps[chosen ?? latest]);
  const when = $derived(shown?.step ? `At step ${shown.step}` : 'Before training');
</script>

<section class="stack" aria-labelledby="samples">
  <div class="row">
    <h2 id="samples" class="grow">Sample answers</h2>
    {#if latest > 0}
      <label class="row">
        Checkpoint
        <input
          type="range"
          min="0"
          max={latest}
          aria-valuetext={when}
          bind:value={() => chosen ?? latest, (index) => (chosen = index === latest ? undefined : index)}
        />
      </label>
    {/if}
  </div>
  <Table label="Answers along the way" head={['Prompt', 'Wanted', when]} even maxHeight={360}>
    {#each samples.questions as { prompt, reference }, index (index)}
      <tr>
        <td class="verbatim">{prompt}</td>
        <td class="verbatim quiet">{reference}</td>
        <td class="verbatim">{shown?.answers[index]}</td>
      </tr>
    {/each}
  </Table>
</section>
