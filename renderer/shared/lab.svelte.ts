import { SvelteMap } from 'svelte/reactivity';
import type {
  Library,
  MemoryUse,
  OpenQuestion,
  Overview,
  RunningTest,
  RunSummary,
  StoredModel,
} from '../../electron/api/contract.ts';
import { api, messageOf } from './connection.ts';
import { Job } from './job.svelte.ts';
import { fileName } from './format.ts';
import { isServerAddress } from './model-choices.ts';

/** Other processes add runs and models too. Models take longer to list, and change less. */
const REFRESH = { interval: 1500, libraryEvery: 8 };

/** What every screen may need of the workspace. */
class Lab {
  overview = $state.raw<Overview>();
  library = $state.raw<Library>();
  runs = $state.raw<RunSummary[]>([]);
  memory = $state.raw<MemoryUse>();
  /** Questions that are being read. */
  reads = $state.raw<OpenQuestion[]>([]);
  /** Long-context tests that this service is running. */
  tests = $state.raw<RunningTest[]>([]);
  /** The service cannot be reached. */
  unreachable = $state<string>();
  /** Why the last small action failed. */
  failure = $state<string>();
  /** By the name asked for. They go on while the user looks elsewhere. */
  readonly downloads = new SvelteMap<string, Job<StoredModel>>();

  async refresh({ library = true } = {}): Promise<void> {
    try {
      this.overview ??= await api.overview();
      [{ runs: this.runs }, this.memory, this.reads, this.tests] = await Promise.all([
        api.runs.list(),
        api.memory(),
        api.threads.reading(),
        api.context.running(),
      ]);
      if (library || !this.library) this.library = await api.models.list();
      this.unreachable = undefined;
    } catch (error) {
      this.unreachable = messageOf(error);
    }
  }

  keepFresh(): () => void {
    let ticks = 0;
    const timer = setInterval(() => {
      if (!document.hidden) void this.refresh({ library: ++ticks % REFRESH.libraryEvery === 0 });
    }, REFRESH.interval);
    void this.refresh();
    return () => clearInterval(timer);
  }

  /** For actions with no progress to show. */
  async attempt(action: () => Promise<unknown>): Promise<void> {
    this.failure = undefined;
    await action().catch((error: unknown) => (this.failure = messageOf(error)));
    await this.refresh();
  }

  async download(name: string): Promise<StoredModel | undefined> {
    const job = this.downloads.get(name) ?? new Job<StoredModel>();
    this.downloads.set(name, job);
    const model = await job.run('Asking the Hub', (call) => api.models.pull({ name }, call));
    await this.refresh();
    if (!job.error && !job.running) this.downloads.delete(name);
    return model;
  }

  /** A run's name, or the MODEL as it is. */
  titleOf(model: string): string {
    return this.runs.find(({ run }) => run === model)?.name ?? model;
  }

  /** Without a file's folder or a server's address. */
  shortTitleOf(model: string): string {
    if (isServerAddress(model)) return `${/#([^#,]+)$/.exec(model)?.[1] ?? 'a model'} on a server`;
    return fileName(this.titleOf(model));
  }
}

export const lab = new Lab();
