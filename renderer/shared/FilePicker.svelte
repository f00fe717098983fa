<script lang="ts">
  import type { FileKind } from '../../electron/api/shell-bridge.ts';
  import { shell } from './connection.ts';

  interface Props {
    kind: FileKind;
    /** Such as "Choose a file". */
    label: string;
    primary?: boolean;
    /** Only documents can be several. */
    onPick: (path: string, ...more: string[]) => void;
  }

  const { kind, label, primary = false, onPick }: Props = $props();
  let typed = $state('');

  async function choose(): Promise<void> {
    const [path, ...more] = (await shell?.chooseFiles(kind)) ?? [];
    if (path) onPick(path, ...more);
  }

  function useTyped(event: Event): void {
    event.preventDefault();
    // Windows' "Copy as path" adds quotes.
    const path = typed.trim().replace(/^"(.*)"$/, '$1');
    if (path) onPick(path);
    typed = '';
  }
</script>

{#if shell}
  <button class={{ primary }} type="button" onclick={choose}>{label}…</button>
{:else}
  <!-- A browser never tells a page where a file is. -->
  <span class="row">
    <input
      aria-label="{label}: its path"
      placeholder="{label}: type its path"
      size="28"
      bind:value={typed}
      onkeydown={(event) => event.key === 'Enter' && useTyped(event)}
    />
    <button class={{ primary }} type="button" disabled={!typed.trim()} onclick={useTyped}>Use</button>
  </span>
{/if}
