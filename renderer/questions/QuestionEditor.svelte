<script lang="ts">
  import type { Field, Texts } from './edits.ts';

  interface Props {
    texts: Texts;
    onChange: (texts: Texts) => void;
    onSave: () => void;
    onCancel: () => void;
  }

  const LABELS: Readonly<Record<Field, string>> = { question: 'Question', answer: 'Answer', text: 'Text' };

  const { texts, onChange, onSave, onCancel }: Props = $props();
  const isComplete = $derived(Object.values(texts).every((text) => text.trim()));

  const focus = (field: HTMLElement): void => field.focus();

  function press(event: KeyboardEvent, field: Field): void {
    if (event.isComposing) return;
    if (event.key === 'Escape') onCancel();
    // Plain text has lines of its own.
    if (event.key !== 'Enter' || event.shiftKey || (field === 'text' && !event.ctrlKey && !event.metaKey)) return;
    event.preventDefault();
    if (isComplete) onSave();
  }
</script>

<div class="stack">
  {#each Object.keys(texts) as Field[] as field, index (field)}
    <label class="field">
      <span class="quiet small">{LABELS[field]}</span>
      <textarea
        dir="auto"
        bind:value={() => texts[field], (text) => onChange({ ...texts, [field]: text })}
        onkeydown={(event) => press(event, field)}
        {@attach index === 0 && focus}></textarea>
    </label>
  {/each}
  <div class="row">
    <button class="primary" disabled={!isComplete} onclick={onSave}>Save and accept</button>
    <button onclick={onCancel}>Cancel</button>
  </div>
</div>
