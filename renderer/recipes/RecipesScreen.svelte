<script lang="ts">
  import RecipeDashboard from './RecipeDashboard.svelte';
  import { recipes } from './recipes.svelte.ts';
  import RecipeSetup from './RecipeSetup.svelte';
  import RecipeShelf from './RecipeShelf.svelte';
</script>

{#key recipes.shown || recipes.source}
  <div class="page">
    {#if recipes.shown}
      <RecipeDashboard recipe={recipes.shown} />
    {:else if recipes.source}
      <RecipeSetup />
    {:else}
      <RecipeShelf />
    {/if}
  </div>
{/key}
