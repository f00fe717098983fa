<script lang="ts">
  import { shell } from '../shared/connection.ts';
  import FilePicker from '../shared/FilePicker.svelte';
  import { shelf } from './shelf.svelte.ts';

  const { primary = false }: { primary?: boolean } = $props();
  const take = (...paths: string[]) => shelf.take(paths);
</script>

<div class={shell ? 'row wrap' : 'stack'}>
  <FilePicker kind="documents" label={shell ? 'Add files' : 'File or folder'} {primary} onPick={take} />
  {#if shell}<FilePicker kind="document-folders" label="Add a folder" onPick={take} />{/if}
</div>
