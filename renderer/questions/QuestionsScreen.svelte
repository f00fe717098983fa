<script lang="ts">
  import { sets } from './sets.svelte.ts';
  import SetSetup from './SetSetup.svelte';
  import SetView from './SetView.svelte';
</script>

{#key sets.shown}
  <div class="page">
    {#if sets.shown}<SetView set={sets.shown} />{:else}<SetSetup />{/if}
  </div>
{/key}
