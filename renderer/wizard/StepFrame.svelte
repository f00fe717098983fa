<script lang="ts">
  import type { Snippet } from 'svelte';
  import Heading from '../shared/Heading.svelte';
  import { wizard } from './wizard.svelte.ts';

  interface Props {
    title: string;
    text: string;
    next?: string;
    ready?: boolean;
    /** Instead of going to the next step. */
    onNext?: () => void;
    /** Progress or a failure, kept in sight above the buttons. */
    status?: Snippet;
    /** Controls beside the title. */
    actions?: Snippet;
    children: Snippet;
  }

  const { title, text, next = 'Continue', ready = true, onNext, status, actions, children }: Props = $props();
  const [before, after] = $derived([-1, 1].map((offset) => wizard.stepAt(offset)));
</script>

<div class="page">
  <Heading {title} {text} children={actions} />
  {@render children()}
</div>

<footer class="stack">
  {@render status?.()}
  <div class="row">
    {#if before}<button disabled={wizard.launch.running} onclick={() => (wizard.step = before)}>Back</button>{/if}
    <span class="grow"></span>
    <button class="primary" disabled={!ready} onclick={onNext ?? (() => (wizard.step = after ?? wizard.step))}>
      {next}
    </button>
  </div>
</footer>

<style>
  footer {
    padding: 12px max(28px, 50% - 500px);
    border-top: 1px solid var(--line);
  }

  button {
    min-width: 92px;
  }
</style>
