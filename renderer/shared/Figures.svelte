<script lang="ts">
  const { figures }: { figures: Readonly<Record<string, string | undefined>> } = $props();
</script>

<dl>
  {#each Object.entries(figures) as [name, value] (name)}
    <div>
      <dt class="quiet small">{name}</dt>
      <dd>{value ?? '–'}</dd>
    </div>
  {/each}
</dl>

<style>
  dl {
    display: flex;
    flex-wrap: wrap;
    gap: 10px 16px;
  }

  div {
    flex: 1;
    white-space: nowrap;
  }

  dd {
    font-size: 17px;
    font-weight: 600;
    font-variant-numeric: tabular-nums;
    line-height: 1.3;
  }
</style>
