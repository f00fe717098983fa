import type { SetReport } from '../../electron/api/contract.ts';
import { api } from '../shared/connection.ts';
import { Polled } from '../shared/polled.svelte.ts';
import { sets } from './sets.svelte.ts';

/** A set's report, whichever process writes it, for as long as the calling component lives. */
export function followSet(set: () => string): Polled<SetReport> {
  return new Polled(
    () => sets.withNames(api.questions.show({ set: set() })),
    (latest) => (latest?.status === 'running' ? 700 : 4000),
  );
}
