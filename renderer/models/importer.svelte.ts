import type { StoredModel } from '../../electron/api/contract.ts';
import { api } from '../shared/connection.ts';
import { Job } from '../shared/job.svelte.ts';
import { lab } from '../shared/lab.svelte.ts';

class Importer extends Job<StoredModel> {
  /** Kept so that an adapter can be tried again with a base. */
  path = $state<string>();

  async take(path: string, base?: string): Promise<void> {
    this.path = path;
    await this.run('Importing', (call) => api.models.import({ path, base }, call));
    await lab.refresh();
  }
}

export const importer = new Importer();
