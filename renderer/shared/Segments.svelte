<script lang="ts" generics="Value extends string">
  interface Props {
    label: string;
    options: readonly (readonly [Value, string])[];
    value: Value;
  }

  let { label, options, value = $bindable() }: Props = $props();
  const name = $props.id();
</script>

<div role="radiogroup" aria-label={label}>
  {#each options as [option, text] (option)}
    <label><input type="radio" {name} value={option} bind:group={value} />{text}</label>
  {/each}
</div>

<style>
  div {
    display: flex;
    flex: none;
    width: fit-content;
    padding: 2px;
    border-radius: 8px;
    background: var(--selected);
  }

  label {
    position: relative;
    padding: 2px 14px;
    border-radius: 6px;
    font-weight: 500;
  }

  label:has(:checked) {
    background: var(--page);
    box-shadow: 0 1px 2px #00000026;
  }

  input {
    position: absolute;
    inset: 0;
    width: 100%;
    height: 100%;
    appearance: none;
  }
</style>
