import type { Api, Comparison, InputOf } from '../../electron/api/contract.ts';
import { DataSource } from '../data/data-source.svelte.ts';
import { RewardDraft } from '../rewards/reward-draft.svelte.ts';
import { api } from '../shared/connection.ts';
import { Job } from '../shared/job.svelte.ts';
import { navigation } from '../shared/navigation.svelte.ts';

type Settings = Pick<InputOf<Api['compare']>, 'samples' | 'limit' | 'maxNewTokens' | 'system' | 'thinking'>;

/** It goes on, and keeps its result, while the user looks at other screens. */
class Evaluation {
  readonly source = new DataSource(true);
  readonly reward = new RewardDraft(this.source);
  readonly job = new Job<Comparison>();
  models = $state(['']);
  /** An emptied number field gives null. */
  settings = $state<{ [Key in keyof Settings]: Settings[Key] | null }>({
    samples: 1,
    limit: 100,
    thinking: 'auto',
  });

  beginWith(models: string[]): void {
    this.models = models;
    navigation.go('evaluate');
  }

  async start(): Promise<void> {
    const [{ request }, { reward }] = [this.source, this.reward];
    const settings: Settings = Object.fromEntries(Object.entries(this.settings).filter(([, value]) => value));
    if (!request || !reward) return;
    await this.job.run('Starting', (call) =>
      api.compare({ ...request, ...settings, reward, models: [...this.models] }, call),
    );
  }
}

export const evaluation = new Evaluation();
