<script lang="ts">
  import { untrack } from 'svelte';
  import Dialog from '../shared/Dialog.svelte';
  import { counted } from '../shared/format.ts';

  const { kept, onExtend, onClose }: { kept: number; onExtend: (total: number) => void; onClose: () => void } =
    $props();
  let total = $state(untrack(() => 2 * kept));

  function extend(): void {
    onExtend(total);
    onClose();
  }
</script>

<Dialog title="Write more questions" {onClose} onSubmit={extend}>
  <p class="quiet">It goes on from the {counted(kept, 'question')} that it has, and your reviews stay.</p>
  <label class="field">Questions in all<input type="number" required min={kept + 1} bind:value={total} /></label>
  {#snippet buttons()}
    <button type="button" onclick={onClose}>Cancel</button>
    <button class="primary">Write</button>
  {/snippet}
</Dialog>
