import { SvelteSet } from 'svelte/reactivity';
import type { Citation, LibraryDetails, Readiness, RecordSummary } from '../../electron/api/contract.ts';
import { api } from '../shared/connection.ts';
import { Job } from '../shared/job.svelte.ts';
import { lab } from '../shared/lab.svelte.ts';
import { choices } from './choices.svelte.ts';
import { OpenThread, type Request } from './open-thread.svelte.ts';

/** A file in the viewer: from its start, or at a passage. */
export interface Viewed {
  readonly file: string;
  readonly name: string;
  readonly version?: string;
  readonly citation?: Citation;
}

/** A library as the user left it. Its files go on being read while another is shown. */
export class OpenLibrary {
  details = $state.raw<LibraryDetails>();
  readonly scan = new Job<LibraryDetails>();
  readonly readiness = new Job<Readiness>();
  readonly ticked = new SvelteSet<string>();
  threads = $state.raw<RecordSummary[]>([]);
  thread: OpenThread;
  /** What the user has typed but not sent. */
  draft = $state('');
  viewed = $state.raw<Viewed>();
  #mayHaveChanged = false;

  readonly readable = $derived(this.details?.files.filter(({ version }) => version) ?? []);
  /** What a question is limited to. None stands for all. */
  readonly chosen = $derived(this.readable.filter(({ file }) => this.ticked.has(file)));

  constructor(readonly id: string) {
    this.thread = $state.raw(this.#threadOf(crypto.randomUUID()));
    const last = sessionStorage.getItem(id);
    void this.listThreads().then(() => {
      if (last && this.threads.some((one) => one.id === last) && last === sessionStorage.getItem(id)) this.open(last);
    });
  }

  /** Reads what is new or changed. With `retry`, also what failed before, which can take as long again. */
  async refresh({ retry = true } = {}): Promise<void> {
    this.#mayHaveChanged = false;
    const request = { library: this.id, retry };
    const details = await this.scan.run('Looking for changes', (call) => api.libraries.refresh(request, call));
    if (!details) return;
    this.details = details;
    await this.#lookAgain();
  }

  /** A look that is under way may be past the file that changed, so another follows it. */
  lookForChanges(): void {
    this.#mayHaveChanged = true;
    if (!this.scan.running) void this.#lookAgain();
  }

  async change(change: { add?: string[]; remove?: string[] }): Promise<void> {
    if (this.viewed && change.remove?.includes(this.viewed.file)) this.viewed = undefined;
    await lab.attempt(() => api.libraries.update({ library: this.id, ...change }));
    await this.refresh({ retry: change.add !== undefined });
  }

  listThreads(): Promise<void> {
    return lab.attempt(async () => (this.threads = await api.threads.list({ library: this.id })));
  }

  /** Without an id, a new one. */
  open(id?: string): void {
    this.thread.leave();
    this.thread = this.#threadOf(id ?? crypto.randomUUID());
    sessionStorage.setItem(this.id, this.thread.place.thread);
    if (id) void this.thread.watch();
  }

  async removeThread(thread: string): Promise<void> {
    if (thread === this.thread.place.thread) this.open();
    await api.threads.delete({ library: this.id, thread });
    await this.listThreads();
  }

  requestFor(question: string): Request {
    const files = this.chosen.length > 0 ? this.chosen.map(({ file }) => file) : undefined;
    return { question, library: this.id, files, history: this.thread.historyBefore(), ...choices.settings };
  }

  async send(): Promise<void> {
    const { draft, thread } = this;
    if (!draft.trim() || !(await thread.ask(this.requestFor(draft)))) return;
    sessionStorage.setItem(this.id, thread.place.thread);
    if (this.draft === draft) this.draft = '';
  }

  cite(citation: Citation): void {
    const { file, name, version } = citation;
    this.viewed = { file, name, version, citation };
    this.lookForChanges();
  }

  async #lookAgain(): Promise<void> {
    if (this.#mayHaveChanged) await this.refresh({ retry: false });
  }

  #threadOf(thread: string): OpenThread {
    return new OpenThread({ library: this.id, thread }, () => void this.listThreads());
  }
}
