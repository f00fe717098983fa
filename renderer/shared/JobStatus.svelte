<script lang="ts">
  import type { Snippet } from 'svelte';
  import type { Job } from './job.svelte.ts';
  import Notice from './Notice.svelte';
  import ProgressLine from './ProgressLine.svelte';

  interface Props {
    job: Job<unknown>;
    cancellable?: boolean;
    /** Rewrites what the service says. */
    wording?: (text: string) => string;
    /** Buttons beside a failure. */
    children?: Snippet;
  }

  const { job, cancellable = true, wording = (text) => text, children }: Props = $props();
</script>

{#if job.progress}<ProgressLine
    progress={{ ...job.progress, label: wording(job.progress.label) }}
    onCancel={cancellable ? () => job.cancel() : undefined}
  />{/if}
{#if job.error}<Notice tone="bad" text={wording(job.error)}>{@render children?.()}</Notice>{/if}
