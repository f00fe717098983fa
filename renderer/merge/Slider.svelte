<script lang="ts">
  import { SLIDERS, type Parameters, type SliderName } from './methods.ts';

  interface Props {
    name: SliderName;
    label: string;
    value: Parameters[SliderName];
    onChange: (value: number) => void;
  }

  const { name, label, value, onChange }: Props = $props();
  const { min, max } = $derived(SLIDERS[name]);
</script>

<div class="row slider">
  {#if Array.isArray(value)}
    <span class="quiet small">Varies by layer or tensor, in the YAML</span>
  {:else}
    <input
      type="range"
      class="grow"
      aria-label={label}
      min={Math.min(min, value ?? min)}
      max={Math.max(max, value ?? max)}
      step="0.05"
      {value}
      oninput={({ currentTarget }) => onChange(currentTarget.valueAsNumber)}
    />
    <span class="figure">{value?.toFixed(2) ?? '–'}</span>
  {/if}
</div>

<style>
  .slider {
    flex: none;
    width: 230px;
  }

  .figure {
    width: 4ch;
    font-variant-numeric: tabular-nums;
    text-align: right;
  }
</style>
