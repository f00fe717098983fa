<script lang="ts">
  const { memory, plan }: { memory: string; plan: string } = $props();
</script>

<dl class="columns">
  {#each Object.entries({ Memory: memory, Plan: plan }) as [title, text] (title)}
    <div>
      <dt class="small quiet">{title}</dt>
      <dd class={['verbatim', { quiet: !text }]}>{text || 'Nothing'}</dd>
    </div>
  {/each}
</dl>
