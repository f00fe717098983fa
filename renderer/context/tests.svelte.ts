import type { Api, InputOf, JobEvent, TestReport, WindowOptions } from '../../electron/api/contract.ts';
import { api } from '../shared/connection.ts';
import { Job } from '../shared/job.svelte.ts';
import { lab } from '../shared/lab.svelte.ts';
import { navigation } from '../shared/navigation.svelte.ts';

type Request = InputOf<Api['context']['test']>;

/** An emptied number field gives null. */
interface Settings {
  tasks: NonNullable<Request['tasks']>[number];
  depths: number | null;
  samples: number | null;
  seed: number | null;
  thinking: NonNullable<Request['thinking']>;
  /** By id. Without one, the prose is generated. */
  library: string;
}

/** The setup of the next test, and which test is shown. A test itself is the service's, and goes on unwatched. */
class Tests {
  model = $state('');
  window = $state<WindowOptions>({});
  /** Until the user ticks some, the service chooses. */
  lengths = $state.raw<number[]>();
  settings = $state<Settings>({ tasks: 'quick', depths: 5, samples: 1, seed: null, thinking: 'auto', library: '' });
  /** Lasts until the test has begun. */
  readonly launch = new Job<TestReport>();
  #shown = $state(sessionStorage.getItem('test') ?? '');

  /** Empty for the setup. It outlasts a reload. */
  get shown(): string {
    return this.#shown;
  }

  get request(): Request {
    const { model, window, lengths } = this;
    const { tasks, depths, samples, seed, thinking, library } = this.settings;
    const numbers = { depths: depths ?? undefined, samples: samples ?? undefined, seed: seed ?? undefined };
    return { model, lengths, tasks: [tasks], thinking, library: library || undefined, ...numbers, ...window };
  }

  show(test: string): void {
    this.launch.reset();
    sessionStorage.setItem('test', (this.#shown = test));
    navigation.go('context');
  }

  async start(): Promise<void> {
    await this.launch.run('Starting', (call) => api.context.test(this.request, call), this.#untilBegun);
  }

  async resume(test: string): Promise<void> {
    await this.launch.run('Resuming', (call) => api.context.resume({ test }, call), this.#untilBegun);
  }

  readonly #untilBegun = (event: JobEvent): 'leave' | undefined => {
    if (event.kind !== 'test') return undefined;
    sessionStorage.setItem('test', (this.#shown = event.test));
    void lab.refresh({ library: false });
    return 'leave';
  };
}

export const tests = new Tests();
