import type { Boundary, Drawing, Range, Series } from '../shared/chart-drawing.ts';
import { smoothed, spreadOf, type Curve, type Span } from '../shared/curves.ts';
import type { Check, Measure } from './measures.ts';
import { colourOf } from '../shared/chart-drawing.ts';
import { Overlays, type Side } from './overlays.svelte.ts';
import type { RunFeed } from './run-feed.svelte.ts';

const LEAST_SPAN = 4;
const FIRST_SPAN = 100;

export interface Lines extends Drawing {
  readonly ranges: readonly Range[];
}

export const together = (...all: Lines[]): Lines => ({
  series: all.flatMap(({ series }) => series),
  ranges: all.flatMap(({ ranges }) => ranges),
});

/** One curve as it is; several as their mean and range. */
function linesOf(curves: readonly Curve[], style: Omit<Series, keyof Curve>): Lines {
  if (curves.length < 2) return { series: curves.map((curve) => ({ ...style, ...curve })), ranges: [] };
  const { mean, low, high } = spreadOf(curves);
  const { label, colour, gaps } = style;
  return { series: [{ ...style, ...mean }], ranges: [{ label, colour, gaps, low, high }] };
}

/** What all the charts of a run share. Made while a component is. */
export class ChartView {
  smoothing = $state(0.4);
  zoom = $state.raw<Span>();
  readonly overlays: Overlays;

  readonly #end = $derived.by(() => {
    const feeds = this.sides.flatMap(({ members }) => members);
    const reached = Math.max(1, ...feeds.map(({ history }) => history.last?.step ?? 0));
    const planned = Math.max(
      ...feeds.map(({ details }) => (details?.status === 'completed' ? 0 : (details?.totalSteps ?? 0))),
    );
    // Grows by doubling, so that the beginning of a long run is not a sliver.
    return Math.max(
      reached,
      Math.min(planned, FIRST_SPAN * 2 ** Math.ceil(Math.log2(Math.max(1, reached / FIRST_SPAN)))),
    );
  });
  readonly span: Span = $derived(this.zoom ?? [0, this.#end]);

  constructor(
    readonly feed: RunFeed,
    /** The user clicked on a step. */
    readonly onPick?: (step: number) => void,
  ) {
    this.overlays = new Overlays(feed);
  }

  get sides(): readonly Side[] {
    return this.overlays.sides;
  }

  get boundaries(): Boundary[] {
    const { phases = [], duplicateOf } = this.feed.outline;
    const starts = phases.map(({ label, firstStep }) => ({ at: firstStep > 1 ? firstStep - 0.5 : 0, label }));
    const fork = duplicateOf?.split('@')[1];
    return [...(starts.length > 1 ? starts : []), ...(fork ? [{ at: Number(fork), label: 'Duplicated here' }] : [])];
  }

  zoomTo(wanted: Span | undefined): void {
    const from = Math.max(0, Math.min(this.#end - LEAST_SPAN, Math.floor(wanted?.[0] ?? 0)));
    const to = Math.min(this.#end, Math.max(from + LEAST_SPAN, Math.ceil(wanted?.[1] ?? this.#end)));
    this.zoom = from === 0 && to === this.#end ? undefined : [from, to];
  }

  /** Of one side. */
  linesFor({ members }: Side, measure: Measure, label: string, colour: string): Lines {
    const style = { label, colour, gaps: !measure.occasional, look: measure.look };
    const raw = members.map(({ history }) => history.curve(measure));
    const steps = Math.min(Math.max(...raw.map(({ x }) => x.length)), this.span[1] - this.span[0]);
    const reach = measure.noisy ? Math.round((this.smoothing ** 2 * steps) / 6) : 0;
    if (reach === 0) return linesOf(raw, style);
    const smooth = linesOf(
      raw.map(({ x, y }) => ({ x, y: smoothed(y, reach) })),
      style,
    );
    return raw.length > 1 ? smooth : together(linesOf(raw, { ...style, look: 'faint' }), smooth);
  }

  lines(measure: Measure): Lines {
    return together(
      ...this.sides.map((side) =>
        this.linesFor(side, measure, this.sides.length > 1 ? side.title : measure.title, side.colour),
      ),
    );
  }

  checks(check: Check): Lines {
    const curveOf = ({ history, outline }: RunFeed): Curve => {
      const [{ x, y }, start] = [history.curve(check), outline[check.start]];
      return start === undefined ? { x, y } : { x: [0, ...Array.from(x)], y: [start, ...Array.from(y)] };
    };
    return together(
      ...this.sides.map(({ members, colour }) =>
        linesOf(members.map(curveOf), {
          label: check.title,
          colour: this.sides.length > 1 ? colour : colourOf(1),
          look: 'dots',
        }),
      ),
    );
  }

  /** For those who cannot see the chart. */
  describe(measure: Measure): string {
    const { title, write } = measure;
    const { x, y } = this.feed.history.curve(measure);
    const [first, last] = [y[0], y[y.length - 1]];
    if (first === undefined || last === undefined) return `${title}, not measured yet`;
    const shown = this.zoom ? `; steps ${this.zoom[0]} to ${this.zoom[1]} are shown` : '';
    return `${title} over ${x[x.length - 1]} steps, from ${write(first)} to ${write(last)}${shown}`;
  }
}
