<script lang="ts">
  import Download from '@lucide/svelte/icons/download';
  import type { RecipeText } from '../../electron/api/contract.ts';
  import CommandLine from './CommandLine.svelte';
  import { saveText } from './files.ts';

  const { recipe }: { recipe: RecipeText } = $props();
</script>

<div class="stack">
  <CommandLine title="The same run from a terminal" command={recipe.command} />
  <div class="row">
    <p class="grow">Or as a recipe file, for <code>whetstone train recipe.yaml</code></p>
    <button type="button" onclick={() => saveText('recipe.yaml', recipe.yaml)}><Download />Save recipe…</button>
  </div>
  <pre class="well verbatim">{recipe.yaml}</pre>
</div>
