import type { DataReport, RunPlan, ShownGroup } from '../../electron/api/contract.ts';
import type { DataSource } from '../data/data-source.svelte.ts';
import { api } from '../shared/connection.ts';
import { Job } from '../shared/job.svelte.ts';
import { costKey, repliesKey } from './plan-keys.ts';
import type { Draft } from './settings.ts';

const MOST_KEPT = 16;

/** Measures each recipe once. What it keeps lapses when the data is read again, since the file may have changed. */
export class Planner {
  readonly job = new Job<RunPlan>();
  #made = $state.raw<{ draft: Draft; report: DataReport | undefined; plan: RunPlan }[]>([]);
  #underWay: Draft | undefined;

  constructor(private readonly source: DataSource) {}

  planOf(draft: Draft): RunPlan | undefined {
    return this.#find(draft, costKey);
  }

  repliesTo(draft: Draft): ShownGroup[] | undefined {
    return this.#find(draft, repliesKey)?.signal?.groups;
  }

  plan(draft: Draft): Promise<void> {
    return this.#ensure(draft, costKey, 'Measuring this computer');
  }

  sample(draft: Draft): Promise<void> {
    return this.#ensure(draft, repliesKey, 'Asking the model');
  }

  cancel(): void {
    this.job.reset();
  }

  #find(draft: Draft, keyOf: typeof costKey): RunPlan | undefined {
    return this.#made.find((made) => made.report === this.source.check.result && keyOf(made.draft) === keyOf(draft))
      ?.plan;
  }

  async #ensure(draft: Draft, keyOf: typeof costKey, label: string): Promise<void> {
    if (this.#find(draft, keyOf)) return this.cancel();
    if (this.job.running && this.#underWay && keyOf(this.#underWay) === keyOf(draft)) return;
    this.#underWay = draft;
    const report = this.source.check.result;
    const plan = await this.job.run(label, (call) => api.runs.plan(draft, call));
    if (plan) this.#made = [...this.#made, { draft, report, plan }].slice(-MOST_KEPT);
  }
}
