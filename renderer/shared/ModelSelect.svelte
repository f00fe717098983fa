<script lang="ts">
  import { fileName } from './format.ts';
  import { lab } from './lab.svelte.ts';
  import { modelChoices } from './model-choices.ts';

  interface Props {
    label: string;
    value: string;
    disabled?: boolean;
    /** Offers no model at all, as the empty value, under this title. */
    none?: string;
  }

  let { label, value = $bindable(), disabled = false, none }: Props = $props();

  const choices = $derived(modelChoices(lab.library, lab.runs));
  const groups = $derived([...new Set(choices.map(({ group }) => group))]);
</script>

<select class="grow" aria-label={label} {disabled} bind:value>
  {#if none}<option value="">{none}</option>{/if}
  {#if (value || !none) && !choices.some((choice) => choice.value === value)}<option {value}>
      {fileName(value)}
    </option>{/if}
  {#each groups as group (group)}
    <optgroup label={group}>
      {#each choices.filter((choice) => choice.group === group) as choice (choice.value)}
        <option value={choice.value}>{choice.title}</option>
      {/each}
    </optgroup>
  {/each}
</select>
