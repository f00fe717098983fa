<script lang="ts">
  import type { Estimate } from '../../electron/api/contract.ts';
  import { percent } from './format.ts';

  interface Props {
    score: Estimate;
    /** The values at the bar's ends. */
    least?: number;
    most?: number;
    write?: (value: number) => string;
    muted?: boolean;
  }

  const { score, least = 0, most = 1, write = percent, muted = false }: Props = $props();
  const place = (value: number): string => `${(100 * (value - least)) / (most - least)}%`;
  const length = (from: number, to: number): string => `${(100 * Math.abs(to - from)) / (most - least)}%`;
</script>

<div class="row">
  <strong>{write(score.value)}</strong>
  <div class="track grow" aria-hidden="true">
    <span class={['value', { muted }]} style:left={place(Math.min(0, score.value))} style:width={length(0, score.value)}
    ></span>
    <span class="range" style:left={place(score.low)} style:width={length(score.low, score.high)}></span>
  </div>
  <span class={['quiet', 'small', 'bounds', { signed: least < 0 }]}>
    <span class="unseen">likely range </span>{write(score.low)}{least < 0 ? ' to ' : '–'}{write(score.high)}
  </span>
</div>

<style>
  strong {
    min-width: 38px;
  }

  .track {
    position: relative;
    min-width: 50px;
    height: 10px;
    border-radius: 3px;
    background: var(--line);
  }

  .track span {
    position: absolute;
  }

  .value {
    inset-block: 0;
    border-radius: 3px;
    background: var(--series-1);
  }

  .muted {
    background: color-mix(in srgb, var(--quiet) 60%, var(--page));
  }

  .range {
    inset-block: 2px;
    border-inline: 1px solid var(--text);
    background: linear-gradient(var(--text), var(--text)) center / 100% 1px no-repeat;
  }

  .bounds {
    min-width: 72px;
    text-align: right;
    white-space: nowrap;
  }

  .signed {
    min-width: 96px;
  }
</style>
