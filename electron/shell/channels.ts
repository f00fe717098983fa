import type { ActivityListener } from '../api/service.ts';

/** From the preload to the main process. Types only, because a sandboxed preload can import nothing of ours. */
export interface Channels {
  readonly connect: 'whetstone:connect';
  readonly chooseFile: 'whetstone:choose-file';
}

export type ToService = 'connect' | 'close';
export type FromService = Parameters<ActivityListener>[0];
