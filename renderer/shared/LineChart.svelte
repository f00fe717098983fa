<script lang="ts" module>
  export interface Series {
    readonly label: string;
    /** A custom property of the theme. */
    readonly colour: string;
    readonly points: { x: number; y: number }[];
    readonly dots?: boolean;
  }
</script>

<script lang="ts">
  import { Chart, Decimation, Legend, LinearScale, LineController, LineElement, PointElement, Tooltip } from 'chart.js';
  import { MediaQuery } from 'svelte/reactivity';

  Chart.register(Decimation, Legend, LinearScale, LineController, LineElement, PointElement, Tooltip);

  interface Props {
    series: readonly Series[];
    xLabel: string;
    xMax?: number;
    /** What the chart shows, for those who cannot see it. */
    description: string;
  }

  const { series, xLabel, xMax, description }: Props = $props();
  const dark = new MediaQuery('(prefers-color-scheme: dark)');

  function draw(canvas: HTMLCanvasElement) {
    const chart = new Chart<'line'>(canvas, { type: 'line', data: { datasets: [] } });
    $effect(() => {
      // Read here, so that the colours are read again when the theme changes.
      canvas.style.colorScheme = dark.current ? 'dark' : 'light';
      const style = getComputedStyle(canvas);
      const [text, line] = [style.getPropertyValue('--quiet'), style.getPropertyValue('--line')];
      const axis = {
        type: 'linear',
        min: 0,
        grid: { color: line, drawTicks: false },
        border: { display: false },
      } as const;
      const font = { family: style.fontFamily };
      const ticks = { color: text, padding: 8, maxTicksLimit: 8, font };
      chart.options = {
        animation: false,
        maintainAspectRatio: false,
        parsing: false,
        interaction: { mode: 'nearest', axis: 'x', intersect: false },
        scales: {
          x: {
            ...axis,
            max: xMax,
            grid: { display: false },
            ticks: { ...ticks, precision: 0 },
            title: { display: true, text: xLabel, color: text, font },
          },
          y: { ...axis, ticks },
        },
        plugins: {
          decimation: { enabled: true },
          legend: { align: 'end', labels: { color: text, boxWidth: 14, boxHeight: 2, font } },
        },
      };
      chart.data.datasets = series.map(({ label, colour, points, dots }, index) =>
        // The same objects, so that a line hidden in the legend stays hidden.
        Object.assign(chart.data.datasets[index] ?? {}, {
          label,
          data: points,
          borderColor: style.getPropertyValue(colour),
          backgroundColor: style.getPropertyValue(colour),
          borderWidth: 2,
          pointRadius: dots || points.length === 1 ? 3 : 0,
          clip: 6,
        }),
      );
      chart.update();
    });
    return () => chart.destroy();
  }
</script>

<div role="img" aria-label={description}><canvas {@attach draw}></canvas></div>

<style>
  div {
    position: relative;
    flex: 1 1 0;
    min-height: 240px;
  }

  canvas {
    position: absolute;
  }
</style>
