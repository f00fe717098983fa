<script lang="ts" module>
  import { Chart, LinearScale, LineController, LineElement, PointElement, Tooltip } from 'chart.js';
  import { thinned, type Curve, type Span } from './curves.ts';

  Chart.register(LinearScale, LineController, LineElement, PointElement, Tooltip);

  export interface Series extends Curve {
    readonly label: string;
    /** A custom property of the theme. */
    readonly colour: string;
    /** `dots` for occasional measurements, `faint` for the raw values behind a smoothed line. */
    readonly look?: 'dots' | 'faint';
  }

  const LEAST_DRAG = 8;
</script>

<script lang="ts">
  import { MediaQuery } from 'svelte/reactivity';

  interface Props {
    series: readonly Series[];
    span: Span;
    /** Off for a zoomed chart, whose values then fill it. */
    fromZero: boolean;
    write: (value: number) => string;
    /** What the chart shows, for those who cannot see it. */
    description: string;
    height: number;
    /** The user dragged across a span, or double-clicked for all of it. */
    onZoom: (span: Span | undefined) => void;
  }

  const { series, span, fromZero, write, description, height, onZoom }: Props = $props();
  const dark = new MediaQuery('(prefers-color-scheme: dark)');
  let chart: Chart<'line'> | undefined;
  let width = $state(0);
  let drag = $state<{ from: number; to: number }>();

  function draw(canvas: HTMLCanvasElement) {
    const drawn = (chart = new Chart<'line'>(canvas, { type: 'line', data: { datasets: [] } }));
    $effect(() => {
      // Read here, so that the colours are read again when the theme changes.
      canvas.style.colorScheme = dark.current ? 'dark' : 'light';
      const style = getComputedStyle(canvas);
      const colourOf = (name: string): string => style.getPropertyValue(name);
      const ticks = { color: colourOf('--quiet'), padding: 6, font: { family: style.fontFamily, size: 11 } };
      const axis = { type: 'linear', border: { display: false } } as const;
      drawn.options = {
        animation: false,
        maintainAspectRatio: false,
        parsing: false,
        normalized: true,
        interaction: { mode: 'nearest', axis: 'x', intersect: false },
        scales: {
          x: {
            ...axis,
            min: span[0],
            max: span[1],
            grid: { display: false, drawTicks: false },
            ticks: {
              ...ticks,
              precision: 0,
              maxRotation: 0,
              maxTicksLimit: Math.max(6, width / 90),
              includeBounds: false,
            },
          },
          y: {
            ...axis,
            beginAtZero: fromZero,
            grid: { color: colourOf('--line'), drawTicks: false },
            ticks: { ...ticks, maxTicksLimit: Math.max(3, height / 45), callback: (value) => write(Number(value)) },
          },
        },
        plugins: {
          tooltip: {
            filter: ({ datasetIndex }) => series[datasetIndex]?.look !== 'faint',
            callbacks: {
              title: ([first]) => `Step ${first?.parsed.x}`,
              label: ({ dataset, parsed }) => `${dataset.label}: ${write(parsed.y ?? 0)}`,
            },
          },
        },
      };
      drawn.data.datasets = series.map(({ label, colour, look, ...curve }) => {
        const shade = colourOf(colour) + (look === 'faint' ? '40' : '');
        const data = thinned(curve, span, Math.max(1, width / 3));
        return {
          label,
          data,
          borderColor: shade,
          backgroundColor: shade,
          borderWidth: look === 'faint' ? 1 : 1.75,
          borderJoinStyle: 'round',
          borderDash: look === 'dots' ? [4, 4] : [],
          pointRadius: (look === 'dots' && data.length < 60) || data.length === 1 ? 2.5 : 0,
          clip: fromZero ? 4 : 0,
        };
      });
      drawn.update();
    });
    return () => drawn.destroy();
  }

  function beginDrag(event: PointerEvent & { currentTarget: HTMLCanvasElement }): void {
    event.currentTarget.setPointerCapture(event.pointerId);
    drag = { from: event.offsetX, to: event.offsetX };
  }

  function endDrag(): void {
    const scale = chart?.scales.x;
    const pixels = drag && Math.abs(drag.to - drag.from) > LEAST_DRAG ? [drag.from, drag.to] : [];
    const [from, to] = pixels.map((pixel) => scale?.getValueForPixel(pixel) ?? 0).sort((a, b) => a - b);
    if (from !== undefined && to !== undefined) onZoom([from, to]);
    drag = undefined;
  }
</script>

<div role="img" aria-label={description} style:height="{height}px" bind:clientWidth={width}>
  <canvas
    {@attach draw}
    onpointerdown={beginDrag}
    onpointermove={({ offsetX }) => drag && (drag.to = offsetX)}
    onpointerup={endDrag}
    ondblclick={() => onZoom(undefined)}
  ></canvas>
  {#if drag}
    <span style:left="{Math.min(drag.from, drag.to)}px" style:width="{Math.abs(drag.to - drag.from)}px"></span>
  {/if}
</div>

<style>
  div {
    position: relative;
    overflow: hidden;
  }

  canvas {
    position: absolute;
    cursor: crosshair;
  }

  span {
    position: absolute;
    inset-block: 0 22px;
    background: var(--accent);
    opacity: 0.15;
    pointer-events: none;
  }
</style>
