import type { Activity } from '../api/service.ts';

/** Between the preload and the main process. Types only, because a sandboxed preload can import nothing of ours. */
export interface Channels {
  readonly connect: 'whetstone:connect';
  readonly chooseFile: 'whetstone:choose-file';
  readonly chooseTarget: 'whetstone:choose-target';
  readonly reveal: 'whetstone:reveal';
  /** From the page: it listens. To the page: a `MenuCommand`. */
  readonly command: 'whetstone:command';
}

export type ToService = 'connect' | 'close';
export type FromService = Activity;
