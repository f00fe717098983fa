import type { Metric } from '../../electron/api/contract.ts';
import type { Curve } from '../shared/curves.ts';
import type { Breakdown, Column } from './measures.ts';

/** A run's steps as curves. A step is read once for each column, however often the curves are asked for. */
export class History {
  readonly #metrics: Metric[] = [];
  readonly #columns = new Map<string, { x: number[]; y: number[]; read: number }>();
  readonly #names = { taskRewards: new Set<string>(), componentRewards: new Set<string>() };

  append(metrics: readonly Metric[]): void {
    for (const metric of metrics) {
      this.#metrics.push(metric);
      for (const name in metric.taskRewards) this.#names.taskRewards.add(name);
      for (const name in metric.componentRewards) this.#names.componentRewards.add(name);
    }
  }

  get last(): Metric | undefined {
    return this.#metrics.at(-1);
  }

  /** In the order in which they first appeared, so that each keeps its colour. */
  namesIn(breakdown: Breakdown): string[] {
    return [...this.#names[breakdown]];
  }

  /** Of the steps that have a value. */
  curve({ key, of }: Column): Curve {
    const column = this.#columns.get(key) ?? { x: [], y: [], read: 0 };
    this.#columns.set(key, column);
    for (const metric of this.#metrics.slice(column.read)) {
      const value = of(metric);
      if (value === undefined || !Number.isFinite(value)) continue;
      column.x.push(metric.step);
      column.y.push(value);
    }
    column.read = this.#metrics.length;
    return { x: column.x, y: column.y };
  }
}
