<script lang="ts">
  import type { Library } from '../../electron/api/contract.ts';
  import FitBadge from '../shared/FitBadge.svelte';
  import { bytes, parameters } from '../shared/format.ts';
  import { lab } from '../shared/lab.svelte.ts';
  import { navigation } from '../shared/navigation.svelte.ts';
  import { candidatesIn, canTrain, type Candidate } from './candidates.ts';
  import DownloadStatus from './DownloadStatus.svelte';
  import StepFrame from './StepFrame.svelte';
  import { wizard } from './wizard.svelte.ts';

  const { library }: { library: Library } = $props();

  /** As it is sold, in powers of two. */
  const gigabytes = $derived(Math.round(library.memoryBytes / 2 ** 30));
  const isRecommended = ({ key }: Candidate): boolean => key === library.catalogue.recommended;
  const groups = $derived.by(() => {
    const all = candidatesIn(library);
    const others = all.filter((one) => !isRecommended(one));
    return Object.entries({
      Recommended: all.filter(isRecommended),
      'On this computer': others.filter(({ downloadBytes }) => !downloadBytes),
      'To download': others.filter(({ downloadBytes }) => downloadBytes),
    }).filter(([, members]) => members.length > 0);
  });
  const downloading = $derived(lab.downloads.get(wizard.model?.key ?? '')?.running ?? false);

  async function next(): Promise<void> {
    const { model } = wizard;
    if (model?.downloadBytes) await lab.download(model.key);
    if (wizard.step !== 'Model') return;
    wizard.step = (wizard.furthest === 'Review' && wizard.stepAt(1)) || wizard.furthest;
  }
</script>

<StepFrame
  title="Choose a model to teach"
  text="Larger models know more, and take longer to train and to answer. This computer has {gigabytes} GB of memory."
  next={wizard.model?.downloadBytes ? 'Download and continue' : 'Continue'}
  ready={wizard.model !== undefined && !downloading}
  onNext={next}
>
  {#each groups as [title, members] (title)}
    <fieldset class="stack" aria-label={title} disabled={downloading}>
      <h2>{title}</h2>
      {#each members as model (model.key)}
        <label class="choice">
          <input
            type="radio"
            name="model"
            disabled={!canTrain(model)}
            checked={wizard.model?.key === model.key}
            onchange={() => (wizard.modelKey = model.key)}
          />
          <span class="grow text"><strong>{model.title}</strong><span class="quiet">{model.note}</span></span>
          <span class="quiet small">
            {model.downloadBytes
              ? `${bytes(model.downloadBytes)} download`
              : `${parameters(model.parameters)} parameters`}
          </span>
          <FitBadge fit={model.fit} />
        </label>
      {/each}
    </fieldset>
  {/each}
  <p>
    <button class="link" onclick={() => navigation.go('models')}>Get another model from the Hub or from disk</button>
  </p>

  {#snippet status()}<DownloadStatus {library} onRetry={next} />{/snippet}
</StepFrame>

<style>
  fieldset {
    gap: 6px;
  }

  .choice {
    align-items: center;
    padding-block: 9px;
  }

  .choice input {
    margin: 0;
  }

  .text {
    display: grid;
    overflow-wrap: anywhere;
  }
</style>
