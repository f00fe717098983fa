<script lang="ts">
  import type { ServingStatus } from '../../electron/api/contract.ts';
  import CopyButton from '../shared/CopyButton.svelte';
  import Segments from '../shared/Segments.svelte';
  import Table from '../shared/Table.svelte';
  import { example, masked, type Language } from './examples.ts';

  const LANGUAGES = [
    ['curl', 'curl'],
    ['python', 'Python'],
    ['javascript', 'JavaScript'],
  ] as const;
  const KINDS = { run: 'Run', model: 'Model', embedding: 'Embedding model' };

  const { status }: { status: ServingStatus } = $props();
  let language = $state<Language>('curl');
  let chosen = $state<string>();
  const offer = $derived(status.models.find(({ id }) => id === chosen) ?? status.models[0]);
  const url = $derived(status.urls[0]);
</script>

<section class="stack">
  <h2>Models</h2>
  {#if offer}
    <p class="quiet">Each is loaded by its first request. A run brings its system prompt and its thinking mode.</p>
    <Table label="Served models" head={['Name in requests', 'What it is']} maxHeight={190} even>
      {#each status.models as { id, name, kind } (id)}
        <tr>
          <td>
            <label class="row">
              <input type="radio" name="offer" checked={id === offer.id} onchange={() => (chosen = id)} />
              <code class="clipped" title={id}>{id}</code>
            </label>
          </td>
          <td class="clipped">{KINDS[kind]}{name === id ? '' : `: ${name}`}</td>
        </tr>
      {/each}
    </Table>
    {#if url}
      {const target = $derived({ url, key: status.key, model: offer.id, embeds: offer.kind === 'embedding' })}
      <div class="row">
        <div class="grow"><Segments label="Language of the example" options={LANGUAGES} bind:value={language} /></div>
        <CopyButton label="Copy example" text={example(language, target)} />
      </div>
      <pre class="well verbatim" data-text="example">{example(language, { ...target, key: masked(status.key) })}</pre>
    {/if}
  {:else}
    <p class="quiet">There is nothing to serve yet. Download a model, or fine-tune one.</p>
  {/if}
</section>
