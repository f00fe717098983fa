<script lang="ts">
  import ChevronLeft from '@lucide/svelte/icons/chevron-left';
  import ChevronRight from '@lucide/svelte/icons/chevron-right';
  import type { DataReport } from '../../electron/api/contract.ts';

  const SPEAKERS = { system: 'Instruction', user: 'Reads', assistant: 'Writes', tool: 'Tool' };
  const SHOWN_CHARACTERS = 1200;

  interface Props {
    title: string;
    examples: DataReport['examples'];
    /** The last reply is what the model's own is scored against. */
    isScored?: boolean;
  }

  const { title, examples, isScored = false }: Props = $props();

  let wanted = $state(0);
  const index = $derived(Math.min(wanted, examples.length - 1));
  const example = $derived(examples[index]);

  const shortened = (text: string): string =>
    text.length > SHOWN_CHARACTERS
      ? `${text.slice(0, SHOWN_CHARACTERS / 2)} … ${text.slice(-SHOWN_CHARACTERS / 2)}`
      : text;
</script>

{#if example}
  <section class="stack" aria-label={title}>
    <div class="row">
      <h2 class="grow">{title}</h2>
      <span class="quiet small" aria-live="polite">Line {example.line}</span>
      <button class="plain" aria-label="Previous example" disabled={index === 0} onclick={() => (wanted = index - 1)}>
        <ChevronLeft />
      </button>
      <button
        class="plain"
        aria-label="Next example"
        disabled={index === examples.length - 1}
        onclick={() => (wanted = index + 1)}
      >
        <ChevronRight />
      </button>
    </div>
    {#if example.spans}
      {#each [...(example.earlier ?? []), example] as { spans = [] }, turn (turn)}
        <!-- prettier-ignore -->
        <pre class="well verbatim">{#each spans as { text, trained }, place (place)}{#if trained}<mark>{shortened(text)}</mark>{:else}{shortened(text)}{/if}{/each}</pre>
      {/each}
      <p class="quiet small">The model reads all of this, and learns to write only the <mark>marked</mark> part.</p>
    {:else if 'text' in example}
      <p class="well verbatim">{shortened(example.text)}</p>
    {:else}
      <dl class="well">
        {#each example.messages as { role, content, tool_calls: calls }, place (place)}
          {const text = $derived([content, ...(calls ?? []).map((call) => JSON.stringify(call.function))].join(' '))}
          <dt class="quiet">{isScored && place === example.messages.length - 1 ? 'Answer' : SPEAKERS[role]}</dt>
          <dd class="verbatim">
            {#if role === 'assistant'}<mark>{shortened(text)}</mark>{:else}{shortened(text)}{/if}
          </dd>
        {/each}
      </dl>
    {/if}
  </section>
{/if}

<style>
  section {
    gap: 6px;
  }

  dl {
    display: grid;
    grid-template-columns: 72px minmax(0, 1fr);
    gap: 6px 12px;
  }

  mark {
    padding: 1px 2px;
    border-radius: 3px;
    background: color-mix(in srgb, var(--good) 22%, var(--page));
    color: var(--text);
  }
</style>
