import type { Api, InputOf, MergeConfig, MergeResult, MergeScores, MergeSurvey } from '../../electron/api/contract.ts';
import { DataSource } from '../data/data-source.svelte.ts';
import { api } from '../shared/connection.ts';
import { Job } from '../shared/job.svelte.ts';
import { lab } from '../shared/lab.svelte.ts';
import { withModel } from './methods.ts';

export type TestSet = InputOf<Api['merges']['score']>['sets'][number];

const DATA_FILE = /\.(csv|tsv|xlsx|jsonl?|ndjson|parquet)$/i;

/** It goes on, and keeps its result, while the user looks at other screens. */
class Merging {
  config = $state.raw<MergeConfig>({ merge_method: 'task_arithmetic', models: [] });
  readonly survey = new Job<MergeSurvey>();
  /** It stays on the screen while the next is made. */
  surveyed = $state.raw<MergeSurvey>();
  readonly job = new Job<MergeResult>();
  readonly scoring = new Job<MergeScores>();
  /** A data set that is being added. */
  readonly source = new DataSource(true);
  /** Until the user changes them, they are the parents' held-out rows. */
  ownSets = $state.raw<TestSet[]>();
  name = $state('');
  /** A quantisation, or `adapter`. Without one, the smallest that is next to exact. */
  chosenForm = $state<string>();
  searches = $state(false);
  /** An emptied number field gives null. */
  trials = $state<number | null>(12);
  limit = $state<number | null>(100);

  readonly sets: readonly TestSet[] = $derived(this.ownSets ?? this.surveyed?.heldOut ?? []);
  readonly isComplete = $derived((this.config.slices ?? this.config.models ?? []).length > 0);
  readonly canBeAdapter = $derived(this.surveyed !== undefined && !this.surveyed.whyNoAdapter);
  readonly form = $derived.by(() => {
    const form = this.chosenForm ?? 'adapter';
    return form === 'adapter' && !this.canBeAdapter ? 'q8_0' : form;
  });

  async check(): Promise<void> {
    const survey = await this.survey.run('Comparing the models', (call) =>
      api.merges.survey({ config: this.config }, call),
    );
    if (survey ?? this.survey.error) this.surveyed = survey;
  }

  async read(source: InputOf<Api['merges']['read']>): Promise<void> {
    this.config = await api.merges.read(source);
    this.name = this.config.name ?? this.name;
    this.job.reset();
  }

  /** Dropped files: a merge, a data set, or models. */
  async take(paths: readonly string[]): Promise<void> {
    for (const path of this.job.running ? [] : paths) {
      if (/\.ya?ml$/i.test(path)) await lab.attempt(() => this.read({ file: path }));
      else if (DATA_FILE.test(path)) await this.source.open(path);
      else if (this.config.models) this.config = withModel(this.config, path);
    }
  }

  async start(): Promise<void> {
    const { config, form } = this;
    const request = {
      config,
      name: this.name.trim() || undefined,
      ...(form === 'adapter' ? { format: 'lora-gguf' as const } : { quant: form }),
      sets: this.#limitedSets(),
      search: this.searches && this.sets.length > 0 ? (this.trials ?? undefined) : undefined,
    };
    this.scoring.reset();
    const result = await this.job.run('Starting', (call) => api.merges.run(request, call));
    // The sliders go to where the search left them, and the base stays open to change with the models.
    if (result?.search) this.config = { ...result.config, base_model: config.base_model };
    await lab.refresh();
  }

  async score({ config, model }: MergeResult): Promise<void> {
    await this.scoring.run('Starting', (call) => api.merges.score({ config, model, sets: this.#limitedSets() }, call));
  }

  #limitedSets(): TestSet[] {
    return this.sets.map((set) => ({ ...set, limit: this.limit ?? undefined }));
  }
}

export const merging = new Merging();
