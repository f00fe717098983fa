<script lang="ts">
  import { shell } from '../shared/connection.ts';
  import FilePicker from '../shared/FilePicker.svelte';
  import { shelf } from './shelf.svelte.ts';

  interface Props {
    primary?: boolean;
    onPick?: (...paths: string[]) => void;
  }

  const { primary = false, onPick = (...paths) => void shelf.take(paths) }: Props = $props();
</script>

<div class={shell ? 'row wrap' : 'stack'}>
  <FilePicker kind="documents" label={shell ? 'Add files' : 'File or folder'} {primary} {onPick} />
  {#if shell}<FilePicker kind="document-folders" label="Add a folder" {onPick} />{/if}
</div>
