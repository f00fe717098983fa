// What a chart can show, and how Chart.js is made to draw it. Colours are custom properties of the theme.
import type { ChartDataset, Plugin } from 'chart.js';
import { thinned, type Curve, type Point, type Span } from './curves.ts';

export interface Series extends Curve {
  readonly label: string;
  readonly colour: string;
  /** `dots` for occasional measurements, `faint` for the raw values behind a smoothed line. */
  readonly look?: 'dots' | 'faint';
  /** The line breaks where steps have no value. */
  readonly gaps?: boolean;
}

/** The area between two curves. */
export interface Range {
  readonly label: string;
  readonly colour: string;
  readonly low: Curve;
  readonly high: Curve;
  /** `limits` are set, not measured: they have edges, and change at a stroke. */
  readonly look?: 'limits';
  readonly gaps?: boolean;
}

export interface Boundary {
  readonly at: number;
  readonly label?: string;
  readonly colour?: string;
}

export interface Drawing {
  readonly series: readonly Series[];
  readonly ranges?: readonly Range[];
  /** Each span holds both its first and its last step. */
  readonly shading?: { readonly label: string; readonly colour: string; readonly spans: readonly Span[] };
  /** In rising order. */
  readonly boundaries?: readonly Boundary[];
}

export const COLOURS = 8;

export const colourOf = (index: number): string => `--series-${(index % COLOURS) + 1}`;

type ColourOf = (name: string) => string;
type Dataset = ChartDataset<'line', Point[]>;

const PIXELS_A_BUCKET = 3;
const MOST_DOTS = 60;

const isAlone = (points: readonly Point[], index: number): boolean =>
  [index - 1, index + 1].every((other) => Number.isNaN(points[other]?.y ?? NaN));

/** The first lies on top. One without a label stays out of the tooltip. */
export function datasetsOf({ series, ranges = [] }: Drawing, span: Span, width: number, colourOf: ColourOf): Dataset[] {
  const pointsOf = (curve: Curve, gaps?: boolean) => thinned(curve, span, Math.max(1, width / PIXELS_A_BUCKET), gaps);
  const lines = series.map(({ label, colour, look, gaps, ...curve }): Dataset => {
    const shade = colourOf(colour) + (look === 'faint' ? '40' : '');
    const data = pointsOf(curve, gaps);
    const dotted = look === 'dots' && data.length < MOST_DOTS;
    return {
      label: look === 'faint' ? '' : label,
      data,
      borderColor: shade,
      backgroundColor: shade,
      borderWidth: look === 'faint' ? 1 : 1.75,
      borderJoinStyle: 'round',
      borderDash: look === 'dots' ? [4, 4] : [],
      pointRadius: dotted
        ? 2.5
        : data.some((_, at) => isAlone(data, at))
          ? data.map((_, at) => (isAlone(data, at) ? 2.5 : 0))
          : 0,
    };
  });
  const areas = ranges.flatMap(({ label, colour, low, high, look, gaps }): Dataset[] => {
    const edge = {
      borderColor: `${colourOf(colour)}99`,
      backgroundColor: colourOf(colour) + (look ? '14' : '2b'),
      borderWidth: look ? 1 : 0,
      stepped: look && ('middle' as const),
      pointRadius: 0,
    };
    return [
      { ...edge, label: `${label}, top`, data: pointsOf(high, gaps), fill: '+1' },
      { ...edge, label: `${label}, bottom`, data: pointsOf(low, gaps) },
    ];
  });
  return [...lines, ...areas];
}

export interface Marks extends Pick<Drawing, 'shading' | 'boundaries'> {
  readonly colourOf: ColourOf;
  readonly font: string;
}

/** Paints shaded spans and boundaries behind the curves. */
export const marksPlugin = (current: () => Marks | undefined): Plugin<'line'> => ({
  id: 'marks',
  beforeDatasetsDraw({ ctx, chartArea: { left, right, top, height }, scales: { x } }) {
    const marks = current();
    if (!marks || !x) return;
    const { shading, boundaries = [], colourOf, font } = marks;
    const pixelOf = (step: number): number => Math.max(left, Math.min(right, x.getPixelForValue(step)));
    ctx.save();
    if (shading) {
      // One path, so that spans which share a pixel do not darken it.
      ctx.beginPath();
      for (const [from, to] of shading.spans) {
        const [start, end] = [pixelOf(from - 0.5), pixelOf(to + 0.5)];
        if (end > start) ctx.rect(start, top, Math.max(1, end - start), height);
      }
      ctx.fillStyle = `${colourOf(shading.colour)}30`;
      ctx.fill();
    }
    ctx.font = font;
    ctx.setLineDash([3, 3]);
    // A label that finds no room above the chart goes just inside it.
    const rows = [top - 6, top + 13].map((baseline) => ({ baseline, free: -Infinity }));
    for (const { at, label = '', colour } of boundaries.filter(({ at }) => at >= x.min && at <= x.max)) {
      const [line, width] = [Math.round(pixelOf(at)) + 0.5, ctx.measureText(label).width];
      ctx.strokeStyle = colourOf(colour ?? '--edge');
      ctx.fillStyle = colourOf(colour ?? '--quiet');
      ctx.beginPath();
      ctx.moveTo(line, top);
      ctx.lineTo(line, top + height);
      if (at > x.min) ctx.stroke();
      const start = Math.min(line + 3, right - width);
      const row = rows.find(({ free }) => start >= free);
      if (!row) continue;
      ctx.fillText(label, start, row.baseline);
      row.free = start + width + 8;
    }
    ctx.restore();
  },
});
