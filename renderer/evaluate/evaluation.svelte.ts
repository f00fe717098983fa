import type { Api, Comparison, InputOf } from '../../electron/api/contract.ts';
import { DataSource } from '../data/data-source.svelte.ts';
import { api } from '../shared/connection.ts';
import { Job } from '../shared/job.svelte.ts';
import { navigation } from '../shared/navigation.svelte.ts';

type Settings = Pick<InputOf<Api['compare']>, 'reward' | 'samples' | 'limit' | 'maxNewTokens' | 'system' | 'thinking'>;

/** It goes on, and keeps its result, while the user looks at other screens. */
class Evaluation {
  readonly source = new DataSource(true);
  readonly job = new Job<Comparison>();
  models = $state(['']);
  /** An emptied number field gives null. */
  settings = $state<{ [Key in keyof Settings]: Settings[Key] | null }>({
    reward: 'exact',
    samples: 1,
    limit: 100,
    thinking: 'auto',
  });

  beginWith(models: string[]): void {
    this.models = models;
    navigation.go('evaluate');
  }

  async start(): Promise<void> {
    const { request } = this.source;
    const settings: Settings = Object.fromEntries(Object.entries(this.settings).filter(([, value]) => value));
    if (!request) return;
    await this.job.run('Starting', (call) => api.compare({ ...request, ...settings, models: [...this.models] }, call));
  }
}

export const evaluation = new Evaluation();
