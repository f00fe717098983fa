<script lang="ts">
  import Check from '@lucide/svelte/icons/check';
  import Copy from '@lucide/svelte/icons/copy';
  import Download from '@lucide/svelte/icons/download';
  import type { RecipeText } from '../../electron/api/contract.ts';
  import { saveText } from './files.ts';

  const { recipe }: { recipe: RecipeText } = $props();
  let copied = $state<string>();

  async function copy(): Promise<void> {
    await navigator.clipboard.writeText(recipe.command);
    copied = recipe.command;
  }
</script>

<div class="stack">
  <div class="row">
    <p class="grow">The same run from a terminal</p>
    <button type="button" onclick={copy}>
      {#if copied === recipe.command}<Check />Copied{:else}<Copy />Copy command{/if}
    </button>
  </div>
  <pre class="well verbatim" data-text="command">{recipe.command}</pre>
  <div class="row">
    <p class="grow">Or as a recipe file, for <code>whetstone train recipe.yaml</code></p>
    <button type="button" onclick={() => saveText('recipe.yaml', recipe.yaml)}><Download />Save recipe…</button>
  </div>
  <pre class="well verbatim">{recipe.yaml}</pre>
</div>
