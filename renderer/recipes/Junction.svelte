<script lang="ts">
  import type { StageOutline } from '../../electron/api/contract.ts';
  import type { Junction } from './lanes.ts';
  import { makesRows } from './wording.ts';

  /** In pixels. The node is level with the stage's name. */
  const [LANE, NODE] = [16, 18];

  interface Props {
    junction: Junction<Pick<StageOutline, 'kind'>>;
    lanes: number;
    isFilled: boolean;
  }

  const { junction, lanes, isFilled }: Props = $props();
  const { stage, lane, inputs, passing, isUsed } = $derived(junction);
  const x = (at: number): number => LANE * (at + 1.2);
</script>

<td style:width="{x(lanes - 0.5)}px" style:min-width="{x(lanes - 0.5)}px">
  <svg aria-hidden="true">
    {#each passing as { lane: at, source } (at)}
      <line class={{ rows: makesRows(source) }} x1={x(at)} x2={x(at)} y1="0" y2="100%" />
    {/each}
    {#each inputs as { lane: at, source } (at)}
      <path class={{ rows: makesRows(source) }} d="M{x(at)} 0 Q{x(at)} {NODE} {x(lane)} {NODE}" />
    {/each}
    <g class={{ rows: makesRows(stage) }}>
      {#if isUsed}<line x1={x(lane)} x2={x(lane)} y1={NODE} y2="100%" />{/if}
      <circle class={{ isFilled }} cx={x(lane)} cy={NODE} r="4.5" />
    </g>
  </svg>
</td>

<style>
  td {
    position: relative;
    padding: 0;
  }

  svg {
    position: absolute;
    top: -1px;
    width: 100%;
    height: calc(100% + 1px);
    color: var(--series-1);
    fill: none;
    stroke-width: 1.6;
  }

  svg * {
    stroke: currentColor;
  }

  .rows {
    color: var(--series-2);
  }

  circle {
    fill: var(--page);
  }

  .isFilled {
    fill: currentColor;
  }
</style>
