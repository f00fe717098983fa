import type { Turn, WindowOptions } from '../../electron/api/contract.ts';

type Request = Turn['request'];

/** How the next question is read, in any library. The model is remembered between launches. */
class Choices {
  #model = $state(localStorage.getItem('reader') ?? '');
  mode = $state<Request['mode']>('auto');
  thinking = $state<NonNullable<Request['thinking']>>('auto');
  perFile = $state(false);
  window = $state<WindowOptions>({});

  get model(): string {
    return this.#model;
  }

  set model(model: string) {
    localStorage.setItem('reader', (this.#model = model));
  }

  get settings(): Pick<Request, 'model' | 'mode' | 'thinking' | 'perFile' | 'otherwise'> & WindowOptions {
    const { model, mode, thinking, perFile } = this;
    return { model, mode, thinking, perFile, otherwise: 'offer', ...this.window };
  }
}

export const choices = new Choices();
