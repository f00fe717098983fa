<script lang="ts">
  import LibraryChooser from '../documents/LibraryChooser.svelte';
  import StrategySelect from '../documents/research/StrategySelect.svelte';
  import { shelf } from '../documents/shelf.svelte.ts';
  import StepFrame from './StepFrame.svelte';
  import { wizard } from './wizard.svelte.ts';

  function next(): void {
    if (shelf.current && wizard.writesQuestions) wizard.questions.keepFor(shelf.current.id);
    wizard.step = 'Model';
  }
</script>

<StepFrame
  title="Your documents"
  text={wizard.isResearch
    ? 'No examples are needed. Made-up facts are planted in a copy of the documents, and the model learns to find them, one search leading to the next. Your files stay as they are.'
    : 'No examples are needed. One model writes questions about these documents, each is checked, and your model learns to answer them from the text. Your files stay as they are.'}
  ready={wizard.furthest !== 'Data'}
  onNext={next}
>
  <LibraryChooser />
  {#if wizard.isResearch}<StrategySelect bind:value={wizard.strategy} />{/if}
</StepFrame>
