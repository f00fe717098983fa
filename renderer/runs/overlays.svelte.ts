import { untrack } from 'svelte';
import { colourOf } from '../shared/chart-drawing.ts';
import { SvelteMap } from 'svelte/reactivity';
import type { RunSummary } from '../../electron/api/contract.ts';
import { lab } from '../shared/lab.svelte.ts';
import { RunFeed } from './run-feed.svelte.ts';
import { inSeries } from './series.ts';

/** A run with the others of its series, which the charts draw as one. */
export interface Side {
  readonly title: string;
  readonly colour: string;
  /** The one that was opened or chosen. */
  readonly feed: RunFeed;
  readonly members: readonly RunFeed[];
}

const MOST_SIDES = 4;

/** The runs on the charts: the one that is open, and those laid over it. Made while a component is. */
export class Overlays {
  readonly #own: RunFeed;
  readonly #feeds = new SvelteMap<string, RunFeed>();
  #chosen = $state.raw<string[]>([]);

  readonly #series = $derived(inSeries(lab.runs));
  readonly #shown = $derived.by(() => {
    const shown: { run: string; members: RunSummary[] }[] = [];
    for (const run of [this.#own.run, ...this.#chosen]) {
      const members = this.#series.find((series) => series.some((member) => member.run === run));
      if (members && !shown.some((side) => side.members === members)) shown.push({ run, members });
    }
    return shown;
  });
  // As text, since the list of runs is fetched anew every moment and seldom differs.
  readonly #roll = $derived(
    JSON.stringify(this.#shown.map(({ run, members }) => [run, members.map((one) => [one.run, one.name, one.status])])),
  );

  readonly sides: readonly Side[] = $derived.by(() => {
    const feedOf = (run: string): RunFeed[] =>
      [run === this.#own.run ? this.#own : (this.#feeds.get(run) ?? [])].flat();
    return this.#settled().flatMap(({ run, members }, index) =>
      feedOf(run).map((feed) => ({
        title: members[0]?.name ?? run,
        colour: colourOf(index),
        feed,
        members: members.flatMap((member) => feedOf(member.run)),
      })),
    );
  });

  /** The series that could be added. */
  readonly others = $derived(
    this.#series.filter(
      (series) => series.some(({ usable }) => usable) && !this.#shown.some(({ members }) => members === series),
    ),
  );

  constructor(own: RunFeed) {
    this.#own = own;
    const original = untrack(() => own.outline.duplicateOf?.split('@')[0]);
    if (original) this.#chosen = [original];

    const visited: Record<string, string> = {};
    $effect(() => {
      const wanted = this.#settled().flatMap(({ members }) => members.filter(({ run }) => run !== own.run));
      untrack(() => {
        for (const [run, feed] of this.#feeds) {
          if (wanted.some((one) => one.run === run)) continue;
          feed.close();
          this.#feeds.delete(run);
        }
        for (const { run, status } of wanted) {
          if (this.#feeds.has(run) && visited[run] === status) continue;
          const feed = this.#feeds.get(run) ?? new RunFeed(run);
          this.#feeds.set(run, feed);
          visited[run] = status;
          feed.visit();
        }
      });
    });
    $effect(() => () => this.#feeds.forEach((feed) => feed.close()));
  }

  get isFull(): boolean {
    return this.#shown.length >= MOST_SIDES;
  }

  add(run: string): void {
    this.#chosen = [...this.#chosen, run];
  }

  remove({ feed }: Side): void {
    this.#chosen = this.#chosen.filter((run) => run !== feed.run);
  }

  /** Whatever reads this runs again only when the roll has changed. */
  #settled() {
    return this.#roll ? untrack(() => this.#shown) : [];
  }
}
