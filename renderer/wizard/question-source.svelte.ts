import type { SetRows } from '../../electron/api/contract.ts';
import type { DataSource } from '../data/data-source.svelte.ts';
import { sets } from '../questions/sets.svelte.ts';
import { api, messageOf } from '../shared/connection.ts';

export interface ChosenSet {
  readonly set: string;
  /** The library that the wizard wrote it from. */
  readonly library?: string;
}

/** The question set that the wizard trains on. Its rows become the wizard's data. */
export class QuestionSource {
  chosen = $state.raw<ChosenSet>();
  /** As they were when the rows were last written. */
  opened = $state.raw<SetRows & { title: string }>();
  error = $state<string>();

  constructor(private readonly source: DataSource) {}

  get isOpen(): boolean {
    return this.opened?.path !== undefined && this.opened.path === this.source.file;
  }

  choose(chosen: ChosenSet | undefined): void {
    this.close();
    this.chosen = chosen;
  }

  /** Other documents need other questions. */
  keepFor(library: string): void {
    if ((this.chosen?.library ?? library) !== library) this.choose(undefined);
  }

  /** Writes the rows afresh, since reviews may have changed them. */
  async open(): Promise<void> {
    const { chosen, source } = this;
    this.close();
    if (!chosen) return;
    try {
      const { set } = chosen;
      const [rows, report] = await Promise.all([
        api.questions.rows({ set }),
        sets.withNames(api.questions.show({ set })),
      ]);
      if (chosen !== this.chosen) return;
      if (!rows.path) return void (this.error = 'This set has no row to train on; go back and accept or write some.');
      await source.open(rows.path);
      await source.holdOut(source.isText ? undefined : rows.heldOutPath);
      if (chosen === this.chosen)
        [this.opened, this.error] = [
          { ...rows, title: sets.titleOf(report.title) },
          source.error ?? source.check.error,
        ];
    } catch (error) {
      this.error = messageOf(error);
    }
  }

  close(): void {
    if (this.isOpen) this.source.close();
    this.opened = this.error = undefined;
  }
}
