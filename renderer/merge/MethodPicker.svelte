<script lang="ts">
  import { METHODS, type Method } from './methods.ts';

  let { method = $bindable() }: { method: Method } = $props();
</script>

<section class="stack" aria-labelledby="method">
  <h2 id="method">Method</h2>
  <div class="methods" role="radiogroup" aria-labelledby="method">
    {#each Object.entries(METHODS) as [value, { title, text }] (value)}
      <label class="choice">
        <input type="radio" name="method" {value} bind:group={method} />
        <span><strong>{title}</strong><br /><span class="quiet small">{text}</span></span>
      </label>
    {/each}
  </div>
</section>

<style>
  .methods {
    display: grid;
    grid-template-columns: repeat(auto-fit, minmax(200px, 1fr));
    gap: 8px;
  }

  .choice {
    padding: 8px 12px;
  }
</style>
