<script lang="ts">
  import { shelf } from './shelf.svelte.ts';

  const { label }: { label: string } = $props();
</script>

<select aria-label={label} bind:value={() => shelf.current?.id ?? '', (id) => shelf.choose(id)}>
  {#each shelf.libraries ?? [] as { id, name } (id)}<option value={id}>{name}</option>{/each}
</select>
