<script lang="ts">
  import type { Score } from '../../electron/api/contract.ts';
  import { figure } from '../shared/format.ts';

  const { components }: Pick<Score, 'components'> = $props();
  const parts = $derived(Object.entries(components).map(([name, value]) => `${name} ${figure(value)}`));
</script>

{#if parts.length > 1}<span class="quiet small verbatim">{parts.join(' · ')}</span>{/if}
