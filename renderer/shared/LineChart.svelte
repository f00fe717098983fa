<script lang="ts" module>
  import { Chart, Filler, LinearScale, LineController, LineElement, PointElement, Tooltip } from 'chart.js';

  Chart.register(Filler, LinearScale, LineController, LineElement, PointElement, Tooltip);

  const LEAST_DRAG = 8;
  /** A click waits this long, in case it is the first half of a double click. */
  const DOUBLE_CLICK = 300;
</script>

<script lang="ts">
  import { MediaQuery } from 'svelte/reactivity';
  import { datasetsOf, marksPlugin, type Drawing, type Marks } from './chart-drawing.ts';
  import type { Span } from './curves.ts';
  import { watchView } from './in-view.ts';

  interface Props {
    drawing: Drawing;
    span: Span;
    /** Off for a zoomed chart, whose values then fill it. */
    fromZero: boolean;
    write: (value: number) => string;
    /** What the chart shows, for those who cannot see it. */
    description: string;
    height: number;
    /** What the horizontal axis counts. */
    unit?: string;
    /** The user dragged across a span, or double-clicked for all of it. */
    onZoom: (span: Span | undefined) => void;
    onPick?: (step: number) => void;
  }

  const { drawing, span, fromZero, write, description, height, unit = 'Step', onZoom, onPick }: Props = $props();
  const dark = new MediaQuery('(prefers-color-scheme: dark)');
  let chart: Chart<'line'> | undefined;
  let width = $state(0);
  let isInView = $state(true);
  let drag = $state<{ from: number; to: number }>();
  let click: ReturnType<typeof setTimeout> | undefined;

  function draw(canvas: HTMLCanvasElement) {
    let marks: Marks | undefined;
    const plugins = [marksPlugin(() => marks)];
    const drawn = (chart = new Chart<'line'>(canvas, { type: 'line', data: { datasets: [] }, plugins }));
    $effect(() => {
      // Drawing takes processor time from the run.
      if (!isInView) return;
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
        layout: { padding: { top: drawing.boundaries?.some(({ label }) => label) ? 20 : 0 } },
        datasets: { line: { clip: fromZero ? 4 : 0 } },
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
            grid: {
              color: ({ tick, index }) => colourOf(index > 0 && tick.value === 0 ? '--edge' : '--line'),
              drawTicks: false,
            },
            ticks: { ...ticks, maxTicksLimit: height < 120 ? 3 : 6, callback: (value) => write(Number(value)) },
          },
        },
        plugins: {
          tooltip: {
            filter: ({ dataset, parsed }) => Boolean(dataset.label) && Number.isFinite(parsed.y),
            callbacks: {
              title: ([first]) => `${unit} ${first?.parsed.x}`,
              label: ({ dataset, parsed }) => `${dataset.label}: ${write(parsed.y ?? 0)}`,
              footer: ([first]) => {
                const step = first?.parsed.x ?? NaN;
                return drawing.shading?.spans.some(([from, to]) => from <= step && step <= to)
                  ? drawing.shading.label
                  : '';
              },
            },
          },
        },
      };
      drawn.data.datasets = datasetsOf(drawing, span, width, colourOf);
      marks = { ...drawing, colourOf, font: `11px ${style.fontFamily}` };
      drawn.update();
    });
    return () => {
      clearTimeout(click);
      drawn.destroy();
    };
  }

  function beginDrag(event: PointerEvent & { currentTarget: HTMLCanvasElement }): void {
    clearTimeout(click);
    event.currentTarget.setPointerCapture(event.pointerId);
    drag = { from: event.offsetX, to: event.offsetX };
  }

  function endDrag(): void {
    const scale = chart?.scales.x;
    const pixels = drag && Math.abs(drag.to - drag.from) > LEAST_DRAG ? [drag.from, drag.to] : [];
    const [from, to] = pixels.map((pixel) => scale?.getValueForPixel(pixel) ?? 0).sort((a, b) => a - b);
    if (from !== undefined && to !== undefined) onZoom([from, to]);
    else if (drag && onPick)
      click = setTimeout(onPick, DOUBLE_CLICK, Math.round(scale?.getValueForPixel(drag.to) ?? 0));
    drag = undefined;
  }

  function showAll(): void {
    clearTimeout(click);
    onZoom(undefined);
  }
</script>

<div
  role="img"
  aria-label={description}
  style:height="{height}px"
  bind:clientWidth={width}
  {@attach watchView((seen) => (isInView = seen))}
>
  <canvas
    {@attach draw}
    onpointerdown={(event) => event.button === 0 && beginDrag(event)}
    onpointermove={({ offsetX }) => drag && (drag.to = offsetX)}
    onpointerup={endDrag}
    ondblclick={showAll}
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
