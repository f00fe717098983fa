<script lang="ts">
  import type { StrategyName } from '../../../electron/api/contract.ts';
  import { STRATEGIES } from './wording.ts';

  interface Props {
    value: StrategyName | undefined;
    /** Stands while none is chosen. */
    trained?: StrategyName;
  }

  let { value = $bindable(), trained }: Props = $props();
  const usual = $derived(trained ?? 'research');
  const id = $props.id();
</script>

<div class="row wrap">
  <label class="row">
    Strategy
    <select aria-describedby={id} bind:value={() => value ?? usual, (one) => (value = one === usual ? undefined : one)}>
      {#each Object.entries(STRATEGIES) as [name, { title }] (name)}
        <option value={name}>{title}{name === trained ? ' (as trained)' : ''}</option>
      {/each}
    </select>
  </label>
  <span class="quiet small" {id}>{STRATEGIES[value ?? usual].text}</span>
</div>
