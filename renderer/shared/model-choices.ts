import type { Library, RunSummary } from '../../electron/api/contract.ts';
import { moment } from './format.ts';

export interface ModelChoice {
  /** A MODEL. */
  readonly value: string;
  readonly title: string;
  readonly group: string;
  readonly hasAdapter: boolean;
}

/** All that can answer without a download. */
export function modelChoices(library: Library | undefined, runs: readonly RunSummary[]): ModelChoice[] {
  const tuned = runs.filter(({ usable }) => usable);
  const isShared = (name: string): boolean => tuned.filter((run) => run.name === name).length > 1;
  return [
    ...tuned.map(({ run, name, created }) => ({
      value: run,
      title: isShared(name) && created ? `${name} (${moment(created)})` : name,
      group: 'Your fine-tunes',
      hasAdapter: true,
    })),
    ...(library?.models ?? [])
      .filter(({ present }) => present)
      .map(({ name, base }) => ({ value: name, title: name, group: 'Models', hasAdapter: base !== undefined })),
    ...(library?.found ?? []).map(({ name, owner }) => ({ value: name, title: name, group: owner, hasAdapter: false })),
  ];
}

export const isServerAddress = (model: string): boolean => /^https?:\/\//i.test(model);

/** The largest model that runs here without a download. An adapter has learnt some other task. */
export function bestWriter(library: Pick<Library, 'models' | 'found'> | undefined): string | undefined {
  const own = library?.models.filter(({ present, base }) => present && base === undefined) ?? [];
  return [...own, ...(library?.found ?? [])]
    .filter(({ fit }) => fit !== 'too-large')
    .sort((a, b) => b.parameters - a.parameters || b.bytes - a.bytes)[0]?.name;
}
