<script lang="ts">
  import GroupEditor from './GroupEditor.svelte';
  import type { RewardDraft } from './reward-draft.svelte.ts';

  const { draft, title }: { draft: RewardDraft; title: string } = $props();
</script>

<section class="stack" aria-label={title}>
  <div class="row wrap">
    <h2 class="grow">{title}</h2>
    {#if draft.own}
      <button type="button" class="link small" onclick={() => (draft.own = undefined)}>Back to the suggestion</button>
    {:else if draft.shape}
      <p class="quiet small">Suggested because {draft.suggestion.why}</p>
    {/if}
  </div>
  <GroupEditor form={draft.form} onChange={(form) => (draft.own = form)} />
</section>
