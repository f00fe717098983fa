import { once } from 'node:events';
import path from 'node:path';
import { utilityProcess, type MessagePortMain, type UtilityProcess } from 'electron';
import type { FromService, ToService } from './channels.ts';

export interface ServiceListeners {
  readonly onActivity: (activity: FromService) => void;
  /** The service died. The next `connect` starts another. */
  readonly onCrash: () => void;
}

/** Keeps the service in a process of its own, so that neither it nor the window can hold the other up. */
export class ServiceHost {
  #child: UtilityProcess | undefined;

  constructor(private readonly listeners: ServiceListeners) {}

  connect(ports: MessagePortMain[]): void {
    (this.#child ??= this.#start()).postMessage('connect' satisfies ToService, ports);
  }

  /** Waits until its runs have saved. */
  async close(): Promise<void> {
    const child = this.#child;
    this.#child = undefined;
    child?.postMessage('close' satisfies ToService);
    if (child) await once(child, 'exit');
  }

  #start(): UtilityProcess {
    const child = utilityProcess.fork(path.join(import.meta.dirname, 'service-process.js'), [], {
      serviceName: 'Whetstone Service',
    });
    child.on('message', this.listeners.onActivity);
    child.on('exit', () => {
      if (this.#child !== child) return;
      this.#child = undefined;
      this.listeners.onActivity({ active: 0 });
      this.listeners.onCrash();
    });
    return child;
  }
}
