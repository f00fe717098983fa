import type { Turn, WindowOptions } from '../../electron/api/contract.ts';
import { lab } from '../shared/lab.svelte.ts';
import { LOCAL_TOOLS, NO_OPTIONS, optionsToSend, usableTools, type ResearchOptions } from './research/options.ts';
import { web } from './research/web.svelte.ts';

type Request = Turn['request'];

/** How the next question is read, in any library. A model of this machine is remembered between launches. */
class Choices {
  #model = $state(localStorage.getItem('reader') ?? '');
  #address = $state('');
  #onServer = $state(false);
  mode = $state<Request['mode']>('auto');
  thinking = $state<NonNullable<Request['thinking']>>('auto');
  perFile = $state(false);
  window = $state<WindowOptions>({});
  research = $state<ResearchOptions>({});

  /** What the model carries, if it was trained to research. */
  readonly trained = $derived.by(() => {
    const run = lab.runs.find(({ run }) => run === this.model);
    return run?.habits?.researcher ?? lab.library?.models.find(({ name }) => name === this.model)?.researcher;
  });
  /** Those that research would get. */
  readonly tools = $derived(this.researchOptions.tools ?? usableTools(this.trained?.tools, web.isOn) ?? LOCAL_TOOLS);
  readonly setsUpResearch = $derived(Object.values<unknown>(this.researchOptions).some((value) => value !== undefined));

  get model(): string {
    return this.#onServer ? this.#address : this.#model;
  }

  set model(model: string) {
    if (this.#onServer) this.#address = model.trimStart();
    else localStorage.setItem('reader', (this.#model = model));
  }

  get onServer(): boolean {
    return this.#onServer;
  }

  set onServer(onServer: boolean) {
    this.#onServer = onServer;
    if (!this.allows(this.mode)) this.mode = 'auto';
  }

  /** A server gives only text, and the other modes need weights. */
  allows(mode: Request['mode']): boolean {
    return !this.#onServer || ['auto', 'sweep', 'research'].includes(mode);
  }

  /** They are kept under other modes, but not sent. */
  get researchOptions(): ResearchOptions {
    return this.mode === 'research'
      ? optionsToSend($state.snapshot(this.research), web.isOn, this.trained?.tools)
      : NO_OPTIONS;
  }

  get settings(): Pick<Request, 'model' | 'mode' | 'thinking' | 'perFile' | 'otherwise'> &
    WindowOptions &
    ResearchOptions {
    const { model, mode, thinking, perFile } = this;
    return { model, mode, thinking, perFile, otherwise: 'offer', ...this.window, ...this.researchOptions };
  }

  researchWith(model: string): void {
    this.onServer = false;
    [this.model, this.mode, this.perFile, this.research] = [model, 'research', false, {}];
  }
}

export const choices = new Choices();
