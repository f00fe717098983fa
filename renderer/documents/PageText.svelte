<script lang="ts">
  import { bringToMiddle } from '../shared/in-view.ts';
  import type { Mark } from './text-parts.ts';

  const { text, range, mark }: { text: string; range: Mark; mark: Mark | undefined } = $props();
</script>

<!-- prettier-ignore -->
<p class="verbatim prose" data-text="page">{text.slice(range.start, mark?.start ?? range.end)}{#if mark}{#key mark}<mark {@attach bringToMiddle}>{text.slice(mark.start, mark.end)}</mark>{/key}{text.slice(mark.end, range.end)}{/if}</p>

<style>
  p {
    max-width: 80ch;
    width: 100%;
    margin-inline: auto;
    tab-size: 4;
  }
</style>
