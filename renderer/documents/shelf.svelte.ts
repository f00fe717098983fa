import type { LibrarySummary, OpenQuestion } from '../../electron/api/contract.ts';
import { api } from '../shared/connection.ts';
import { lab } from '../shared/lab.svelte.ts';
import { navigation } from '../shared/navigation.svelte.ts';
import { OpenLibrary } from './open-library.svelte.ts';
import { nameFor } from './wording.ts';

/** The libraries, and the one that is shown. */
class Shelf {
  libraries = $state.raw<LibrarySummary[]>();
  current = $state.raw<OpenLibrary>();
  readonly name = $derived(this.libraries?.find(({ id }) => id === this.current?.id)?.name ?? '');
  readonly #opened: Partial<Record<string, OpenLibrary>> = {};

  async refresh(): Promise<LibrarySummary[]> {
    const libraries = await api.libraries.list();
    const wanted = this.current?.id ?? localStorage.getItem('library');
    const shown = libraries.find(({ id }) => id === wanted) ?? libraries[0];
    this.libraries = libraries;
    if (shown) this.choose(shown.id);
    else this.current = undefined;
    return libraries;
  }

  choose(id: string): OpenLibrary {
    localStorage.setItem('library', id);
    if (this.current?.id !== id) this.current?.thread.leave();
    const isBack = this.current?.id !== id && this.#opened[id]?.thread.busy;
    this.current = this.#opened[id] ??= new OpenLibrary(id);
    if (isBack) void this.current.thread.watch();
    return this.current;
  }

  async create(name: string, sources: string[] = []): Promise<void> {
    const { id } = await api.libraries.create({ name, sources });
    this.libraries = await api.libraries.list();
    this.choose(id);
  }

  async remove(library: string): Promise<void> {
    const opened = this.#opened[library];
    for (const job of [opened?.scan, opened?.readiness]) job?.cancel();
    opened?.thread.leave();
    await api.libraries.delete({ library });
    await this.refresh();
  }

  /** Adds files and folders to the library that is shown. If there is none, or `apart`, they become a new one. */
  async add(paths: readonly string[], { apart = false } = {}): Promise<void> {
    await lab.attempt(async () => {
      const names = (await this.refresh()).map(({ name }) => name);
      if (this.current && !apart) void this.current.change({ add: [...paths] });
      else await this.create(nameFor(paths, names), [...paths]);
    });
  }

  take(...given: Parameters<Shelf['add']>): Promise<void> {
    navigation.go('documents');
    return this.add(...given);
  }

  show({ library, thread }: Pick<OpenQuestion, 'library' | 'thread'>): void {
    this.choose(library).open(thread);
    navigation.go('documents');
  }

  resume({ library, thread, turn }: OpenQuestion): Promise<void> {
    return lab.attempt(async () => {
      const request = (await api.threads.open({ library, thread })).turns[turn]?.request;
      if (request) await api.threads.ask({ library, thread, turn, request });
      this.show({ library, thread });
    });
  }
}

export const shelf = new Shelf();
