<script lang="ts">
  import Confirm from '../shared/Confirm.svelte';
  import { navigation } from '../shared/navigation.svelte.ts';
  import { discard } from './launch.svelte.ts';

  const { run, name, onClose }: { run: string; name: string; onClose: () => void } = $props();

  function remove(): Promise<void> {
    const doomed = run;
    if (navigation.run === doomed) navigation.go('runs');
    return discard(doomed);
  }
</script>

<Confirm
  title="Delete “{name}”?"
  text="Its tuned model and its curves go for good. Your data file and what you have exported stay."
  verb="Delete"
  action={remove}
  {onClose}
/>
