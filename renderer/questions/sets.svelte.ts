import type { JobEvent, LibrarySummary, Synthesised } from '../../electron/api/contract.ts';
import { shelf } from '../documents/shelf.svelte.ts';
import { api } from '../shared/connection.ts';
import { Job } from '../shared/job.svelte.ts';
import { lab } from '../shared/lab.svelte.ts';
import { bestWriter } from '../shared/model-choices.ts';
import { navigation } from '../shared/navigation.svelte.ts';
import { blankForm, requestOf } from './form.ts';
import { Reviewer } from './reviewer.svelte.ts';
import { titleOf } from './wording.ts';

export const setIn = (event: JobEvent): string | undefined => (event.kind === 'set' ? event.set : undefined);

/** The set in the making, for the Questions screen and the wizard alike, and the one that the screen shows. */
class Sets {
  readonly form = $state(blankForm());
  readonly launch = new Job<Synthesised>();
  #shown = $state(sessionStorage.getItem('set') ?? '');
  #libraries = $state.raw<LibrarySummary[]>([]);
  readonly #reviewers: Partial<Record<string, Reviewer>> = {};

  readonly usualWriter = $derived(bestWriter(lab.library));

  /** Or what the user must do first. */
  readonly request = $derived.by(() => {
    const [library, writer] = [shelf.current, this.form.writer || this.usualWriter];
    if (!library?.readable.length) return 'Choose documents that hold some text.';
    return writer ? requestOf(this.form, library.id, writer) : 'Get a model to write with, or use a server.';
  });

  /** Empty for the setup. It outlasts a reload. */
  get shown(): string {
    return this.#shown;
  }

  set shown(set: string) {
    sessionStorage.setItem('set', (this.#shown = set));
  }

  show(set: string): void {
    this.shown = set;
    navigation.go('questions');
  }

  async start(): Promise<string | undefined> {
    const { request } = this;
    return typeof request === 'string'
      ? undefined
      : this.launch.untilStored((call) => api.questions.synth(request, call), setIn);
  }

  async remove(set: string): Promise<void> {
    await api.questions.delete({ set });
    // The same request would make a set of the same name.
    this.#reviewers[set] = undefined;
    if (set === this.shown) this.shown = '';
  }

  /** It keeps its place, and edits that are not yet saved, while the user looks elsewhere. */
  reviewerOf(set: string): Reviewer {
    return (this.#reviewers[set] ??= new Reviewer(set));
  }

  /** Gives what was read, once `titleOf` knows the libraries' present names too. */
  async withNames<Read>(reading: Promise<Read>): Promise<Read> {
    const [read, libraries] = await Promise.all([reading, api.libraries.list().catch(() => [])]);
    this.#libraries = libraries;
    return read;
  }

  titleOf(title: string): string {
    return titleOf(title, this.#libraries);
  }
}

export const sets = new Sets();
