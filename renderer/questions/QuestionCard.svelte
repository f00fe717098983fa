<script lang="ts">
  import Check from '@lucide/svelte/icons/check';
  import Pencil from '@lucide/svelte/icons/pencil';
  import RotateCcw from '@lucide/svelte/icons/rotate-ccw';
  import X from '@lucide/svelte/icons/x';
  import type { Evidence, Question } from '../../electron/api/contract.ts';
  import Excerpt from '../shared/Excerpt.svelte';
  import { textsOf, type Texts } from './edits.ts';
  import EvidenceView from './EvidenceView.svelte';
  import QuestionEditor from './QuestionEditor.svelte';
  import type { Reviewer } from './reviewer.svelte.ts';
  import { standingOf } from './wording.ts';

  interface Props {
    question: Question;
    /** In the whole list, from 0. */
    position: number;
    reviewer: Reviewer;
    onOpen: (at: Evidence) => void;
  }

  const { question, position, reviewer, onOpen }: Props = $props();
  const { id, review, split } = $derived(question);
  const texts = $derived(textsOf(question));
  const draft = $derived(reviewer.drafts.get(id));
  const [standing, tone] = $derived(standingOf(question));
  let card: HTMLElement | undefined;

  async function save(): Promise<void> {
    await reviewer.saveEdit(question);
    if (!draft) card?.focus();
  }

  function cancel(): void {
    reviewer.drafts.delete(id);
    card?.focus();
  }
</script>

<li
  tabindex="-1"
  aria-label="Question {position + 1}"
  aria-current={reviewer.place.position === position}
  onfocusin={() => reviewer.place.position === position || reviewer.move(() => position)}
  bind:this={card}
>
  <div class="stack">
    <p class="row wrap marks">
      <span class={['badge', tone]}>{standing}</span>
      <span class="quiet small">{split === 'train' ? 'Train' : 'Held out'} · Model-written</span>
    </p>
    {#if draft}
      <QuestionEditor
        texts={draft}
        onChange={(changed: Texts) => reviewer.drafts.set(id, changed)}
        onSave={save}
        onCancel={cancel}
      />
    {:else}
      {#if texts.text !== undefined}
        <p class="verbatim" dir="auto"><Excerpt text={texts.text} /></p>
      {:else if texts.question || texts.answer}
        <div class="stack tight">
          <p class="verbatim prose">{texts.question}</p>
          <p class="verbatim"><span class="quiet">Answer:</span> <strong>{texts.answer}</strong></p>
        </div>
      {:else}
        <p class="quiet">The writer gave no question here.</p>
      {/if}
      <div class="row wrap actions">
        <button class="plain" onclick={() => reviewer.judge('accepted', question)}><Check />Accept</button>
        <button class="plain" onclick={() => reviewer.edit(question)}><Pencil />Edit</button>
        <button class="plain" onclick={() => reviewer.judge('rejected', question)}><X />Reject</button>
        {#if review}<button class="plain" onclick={() => reviewer.revert(question)}><RotateCcw />Revert</button>{/if}
      </div>
    {/if}
  </div>
  <EvidenceView {question} answer={draft?.answer ?? texts.answer ?? ''} {onOpen} />
</li>

<style>
  li {
    display: grid;
    grid-template-columns: repeat(auto-fit, minmax(260px, 1fr));
    gap: 10px 24px;
    scroll-margin-block: 70px;
  }

  li[aria-current='true'] {
    box-shadow: inset 3px 0 var(--accent);
    background: var(--panel);
  }

  .stack:not(.tight) {
    gap: 6px;
  }

  .actions {
    gap: 2px;
    margin-left: -8px;
  }
</style>
