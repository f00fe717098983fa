<script lang="ts">
  import { fileName } from './format.ts';
  import { lab } from './lab.svelte.ts';
  import { modelChoices } from './model-choices.ts';

  let { label, value = $bindable(), disabled = false }: { label: string; value: string; disabled?: boolean } = $props();

  const choices = $derived(modelChoices(lab.library, lab.runs));
  const groups = $derived([...new Set(choices.map(({ group }) => group))]);
</script>

<select class="grow" aria-label={label} {disabled} bind:value>
  {#if !choices.some((choice) => choice.value === value)}<option {value}>{fileName(value)}</option>{/if}
  {#each groups as group (group)}
    <optgroup label={group}>
      {#each choices.filter((choice) => choice.group === group) as choice (choice.value)}
        <option value={choice.value}>{choice.title}</option>
      {/each}
    </optgroup>
  {/each}
</select>
