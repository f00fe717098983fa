<script lang="ts">
  import type { FileKind, MenuCommand } from '../../electron/api/shell-bridge.ts';
  import ChatScreen from '../chat/ChatScreen.svelte';
  import ContextScreen from '../context/ContextScreen.svelte';
  import { tests } from '../context/tests.svelte.ts';
  import DocumentsScreen from '../documents/DocumentsScreen.svelte';
  import { shelf } from '../documents/shelf.svelte.ts';
  import { evaluation } from '../evaluate/evaluation.svelte.ts';
  import EvaluateScreen from '../evaluate/EvaluateScreen.svelte';
  import MergeScreen from '../merge/MergeScreen.svelte';
  import { merging } from '../merge/merging.svelte.ts';
  import { importer } from '../models/importer.svelte.ts';
  import ModelsScreen from '../models/ModelsScreen.svelte';
  import QuestionsScreen from '../questions/QuestionsScreen.svelte';
  import { sets } from '../questions/sets.svelte.ts';
  import { recipes } from '../recipes/recipes.svelte.ts';
  import RecipesScreen from '../recipes/RecipesScreen.svelte';
  import RunScreen from '../runs/RunScreen.svelte';
  import RunsScreen from '../runs/RunsScreen.svelte';
  import ServingScreen from '../serving/ServingScreen.svelte';
  import { shell } from '../shared/connection.ts';
  import { lab } from '../shared/lab.svelte.ts';
  import { navigation } from '../shared/navigation.svelte.ts';
  import Notice from '../shared/Notice.svelte';
  import { takesRows } from '../wizard/goals.ts';
  import { wizard } from '../wizard/wizard.svelte.ts';
  import WizardScreen from '../wizard/WizardScreen.svelte';
  import Banners from './Banners.svelte';
  import Sidebar from './Sidebar.svelte';

  let dragging = $state(false);

  function takeModel(path: string): void {
    navigation.go('models');
    void importer.take(path);
  }

  function wantsLibrary(): boolean {
    const { screen } = navigation;
    if (screen === 'wizard') return !takesRows(wizard.goal) && !wizard.run;
    return screen === 'recipes' ? recipes.source !== '' && !recipes.shown : screen === 'questions' && !sets.shown;
  }

  /** Files go to the screen that the user is on, if that can take them. Only documents can be several. */
  function open(paths: readonly string[], kind?: FileKind): void {
    const [path = '', screen] = [paths[0], navigation.screen];
    if (screen === 'merge' && !kind) void merging.take(paths);
    else if (kind === 'recipe' || (!kind && screen === 'recipes' && /\.ya?ml$/i.test(path))) recipes.setUp(path);
    else if (/\.gguf$/i.test(path)) takeModel(path);
    else if (!kind && wantsLibrary()) void shelf.add(paths, { apart: true });
    else if (kind === 'documents' || (!kind && screen === 'documents')) void shelf.take(paths);
    else if (!kind && /\.(pdf|docx|epub)$/i.test(path)) void shelf.take(paths, { apart: true });
    else if (screen === 'models' && !/\.(csv|tsv|xlsx|jsonl?|parquet)$/i.test(path)) takeModel(path);
    else if (screen === 'evaluate') void evaluation.source.open(path);
    else {
      navigation.go('wizard');
      void wizard.open(path);
    }
  }

  function drop(event: DragEvent): void {
    dragging = false;
    const files = [...(event.dataTransfer?.files ?? [])];
    if (files.length === 0) return;
    event.preventDefault();
    if (shell) open(files.flatMap((file) => shell?.pathOf(file) ?? []));
    else lab.failure = 'A browser does not say where a dropped file is; type its path instead.';
  }

  function dragOver(event: DragEvent): void {
    dragging = event.dataTransfer?.types.includes('Files') ?? false;
    if (dragging) event.preventDefault();
  }

  function obey(command: MenuCommand): void {
    if (command.kind === 'open') return open(command.paths, command.as);
    if (command.kind === 'thread') return shelf.show(command);
    if (command.kind === 'test') return tests.show(command.test);
    if (command.kind === 'set') return sets.show(command.set);
    if (command.kind === 'recipe') return recipes.show(command.recipe);
    if (command.kind === 'new') wizard.restart();
    navigation.go(command.kind === 'go' ? command.screen : 'wizard', command.kind === 'go' ? command.run : undefined);
  }

  $effect(() => lab.keepFresh());
  $effect(() => shell?.onCommand(obey));
</script>

<svelte:document
  ondragover={dragOver}
  ondrop={drop}
  ondragleave={({ relatedTarget }) => (dragging &&= !!relatedTarget)}
/>

<div class={['app', { inset: shell?.hasInsetTitleBar, dragging }]}>
  <Sidebar />
  <main>
    <Banners />
    {#if lab.unreachable}
      <div class="page"><Notice tone="bad" text={lab.unreachable} /></div>
    {:else if lab.library && lab.overview}
      {#if navigation.screen === 'wizard'}
        <WizardScreen library={lab.library} samples={lab.overview.samples} />
      {:else if navigation.screen === 'models'}
        <ModelsScreen library={lab.library} />
      {:else if navigation.screen === 'chat'}
        <ChatScreen />
      {:else if navigation.screen === 'evaluate'}
        <EvaluateScreen />
      {:else if navigation.screen === 'merge'}
        <MergeScreen />
      {:else if navigation.screen === 'documents'}
        <DocumentsScreen />
      {:else if navigation.screen === 'context'}
        <ContextScreen />
      {:else if navigation.screen === 'questions'}
        <QuestionsScreen />
      {:else if navigation.screen === 'recipes'}
        <RecipesScreen />
      {:else if navigation.screen === 'serving'}
        <ServingScreen />
      {:else if navigation.run && lab.runs.some(({ run }) => run === navigation.run)}
        {#key navigation.run}<RunScreen run={navigation.run} />{/key}
      {:else}
        <RunsScreen />
      {/if}
    {/if}
  </main>
</div>

<style>
  .app {
    --title-bar: 0px;
    display: grid;
    grid-template-columns: 216px minmax(0, 1fr);
    height: 100vh;
  }

  .inset {
    --title-bar: 30px;
  }

  .inset::before {
    content: '';
    position: fixed;
    inset: 0 0 auto;
    height: var(--title-bar);
    -webkit-app-region: drag;
  }

  .dragging::after {
    content: '';
    position: fixed;
    inset: 6px;
    z-index: 2;
    border: 2px solid var(--accent);
    border-radius: var(--card-radius);
    background: color-mix(in srgb, var(--accent) 8%, transparent);
    pointer-events: none;
  }

  main {
    display: flex;
    flex-direction: column;
    min-height: 0;
    padding-top: var(--title-bar);
  }
</style>
