<script lang="ts">
  import Activity from '@lucide/svelte/icons/activity';
  import BookOpenText from '@lucide/svelte/icons/book-open-text';
  import Box from '@lucide/svelte/icons/box';
  import FileQuestionMark from '@lucide/svelte/icons/file-question-mark';
  import Merge from '@lucide/svelte/icons/merge';
  import MessageSquare from '@lucide/svelte/icons/message-square';
  import Ruler from '@lucide/svelte/icons/ruler';
  import Scale from '@lucide/svelte/icons/scale';
  import Server from '@lucide/svelte/icons/server';
  import Sparkles from '@lucide/svelte/icons/sparkles';
  import Workflow from '@lucide/svelte/icons/workflow';
  import { tests } from '../context/tests.svelte.ts';
  import { shelf } from '../documents/shelf.svelte.ts';
  import { share } from '../documents/wording.ts';
  import { bytes } from '../shared/format.ts';
  import { lab } from '../shared/lab.svelte.ts';
  import { navigation } from '../shared/navigation.svelte.ts';
  import ProgressLine from '../shared/ProgressLine.svelte';
  import StatusBadge from '../shared/StatusBadge.svelte';
  import { followStoredWork } from './stored-work.svelte.ts';

  const PLACES = [
    { screen: 'wizard', title: 'Fine-tune', Icon: Sparkles },
    { screen: 'runs', title: 'Runs', Icon: Activity },
    { screen: 'models', title: 'Models', Icon: Box },
    { screen: 'chat', title: 'Chat', Icon: MessageSquare },
    { screen: 'evaluate', title: 'Evaluate', Icon: Scale },
    { screen: 'merge', title: 'Merge', Icon: Merge },
    { screen: 'documents', title: 'Documents', Icon: BookOpenText },
    { screen: 'context', title: 'Long context', Icon: Ruler },
    { screen: 'questions', title: 'Questions', Icon: FileQuestionMark },
    { screen: 'recipes', title: 'Recipes', Icon: Workflow },
    { screen: 'serving', title: 'Serve', Icon: Server },
  ] as const;
  const RECENT_RUNS = 8;

  const stored = followStoredWork();
  const held = $derived(lab.memory?.claims.filter(({ waiting }) => !waiting) ?? []);
  const heldBytes = $derived(held.reduce((total, claim) => total + claim.bytes, 0));
</script>

{#snippet meter(title: string, label: string, value: number | undefined, show: () => void)}
  <div class="field">
    <p class="row small quiet">
      <button class="link grow read" {title} onclick={show}><span class="clipped">{title}</span></button>
      {value === undefined ? '' : share(value)}
    </p>
    {#if value === undefined}<progress aria-label={label}></progress>{:else}<progress aria-label={label} {value} max="1"
      ></progress>{/if}
  </div>
{/snippet}

<nav aria-label="Whetstone">
  <p class="row brand"><img src="/icon.svg" alt="" width="22" height="22" /><strong>Whetstone</strong></p>
  <ul class="stack tight places">
    {#each PLACES as { screen, title, Icon } (screen)}
      <li>
        <button
          class="entry"
          aria-current={navigation.screen === screen && !navigation.run && 'page'}
          onclick={() => navigation.go(screen)}
        >
          <Icon />{title}
        </button>
      </li>
    {/each}
  </ul>

  <div class="grow recent">
    {#if lab.runs.length > 0}
      <p id="recent-runs" class="quiet small">Recent runs</p>
      <ul class="stack tight" aria-labelledby="recent-runs">
        {#each lab.runs.slice(0, RECENT_RUNS) as { run, name, status } (run)}
          <li>
            <button
              class="entry"
              aria-current={navigation.run === run && 'page'}
              onclick={() => navigation.go('runs', run)}
            >
              <span class="grow clipped" title={name}>{name}</span>
              <span class="small"><StatusBadge {status} /></span>
            </button>
          </li>
        {/each}
      </ul>
    {/if}
  </div>

  <div class="stack meters">
    {#each lab.reads as read (read.thread)}
      {@render meter(read.question, 'Share that is read', read.coverage, () => shelf.show(read))}
    {/each}
    {#each lab.tests as { test, title, done, total } (test)}
      {@render meter(`Testing ${lab.titleOf(title)}`, 'Share that is tested', done / total, () => tests.show(test))}
    {/each}
    {#each stored.value ?? [] as work (work.id)}{@render meter(work.title, work.label, work.share, work.show)}{/each}
    {#each lab.downloads as [name, { progress }] (name)}
      {#if progress}<ProgressLine progress={{ ...progress, label: name }} />{/if}
    {/each}
    {#if lab.memory}
      <div class="field" title={held.map((claim) => `${claim.label}: ${bytes(claim.bytes)}`).join('\n')}>
        <p class="row small quiet">
          <span class="grow">Memory</span>{heldBytes ? bytes(heldBytes) : '0'} of {bytes(lab.memory.budgetBytes)}
        </p>
        <progress aria-label="Memory that jobs hold" value={heldBytes} max={lab.memory.budgetBytes}></progress>
      </div>
    {/if}
  </div>
</nav>

<style>
  nav {
    display: flex;
    flex-direction: column;
    gap: 14px;
    min-height: 0;
    padding: calc(16px + var(--title-bar)) 10px 16px;
    border-right: 1px solid var(--line);
    background: var(--sidebar);
    user-select: none;
  }

  .brand,
  .meters,
  #recent-runs {
    padding-inline: 9px;
  }

  .brand {
    font-size: 14px;
  }

  .places :global(svg) {
    width: 16px;
    height: 16px;
    color: var(--accent);
  }

  .recent {
    margin: 0 -4px;
    padding: 4px;
    overflow-y: auto;
  }

  .read {
    justify-content: start;
  }

  #recent-runs {
    margin-bottom: 4px;
  }
</style>
