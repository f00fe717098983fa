<script lang="ts">
  import type { Snippet } from 'svelte';
  import type { Job } from './job.svelte.ts';
  import Notice from './Notice.svelte';
  import ProgressLine from './ProgressLine.svelte';

  interface Props {
    job: Job<unknown>;
    cancellable?: boolean;
    /** Buttons beside a failure. */
    children?: Snippet;
  }

  const { job, cancellable = true, children }: Props = $props();
</script>

{#if job.progress}<ProgressLine progress={job.progress} onCancel={cancellable ? () => job.cancel() : undefined} />{/if}
{#if job.error}<Notice tone="bad" text={job.error}>{@render children?.()}</Notice>{/if}
