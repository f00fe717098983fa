// One call of a command: reused if the same settings and contents have made it before, and else made or resumed.
import { at } from '../../../../native/numbers.ts';
import { keyOf } from '../../documents/asking/reading-cache.ts';
import type { JobContext } from '../../jobs/events.ts';
import { removePartials } from '../../workspace/files.ts';
import { acquireLock } from '../../workspace/lock.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { contentOf, mergedContentOf } from './ingredients.ts';
import type { StageServices } from './kinds/kind.ts';
import { KINDS } from './kinds/kinds.ts';
import { Begun, intact, keep, readStage, stageFolder, stageLock, writeStage, type Made } from './stage-store.ts';
import type { StageTask } from './stages.ts';
import { requestOf } from './task-settings.ts';
import { mapUses, usesOf, type Use } from './uses.ts';

/** These say where and under what name, and change nothing that is made. */
const INCIDENTAL = ['device', 'memoryLimit', 'overwrite'];

/** Neither the order of settings nor the incidental ones count. */
const canonical = (_: string, value: unknown): unknown =>
  value?.constructor === Object
    ? Object.fromEntries(
        Object.entries(value)
          .filter(([key]) => !INCIDENTAL.includes(key))
          .sort(([a], [b]) => (a < b ? -1 : 1)),
      )
    : value;

/** The same for all items of a list. */
const settingOf = ({ trail }: Use): string => (typeof trail.at(-1) === 'number' ? trail.slice(0, -1) : trail).join();

/** For a task whose references are filled in. */
export async function keyOfTask(workspace: Workspace, task: StageTask, context: JobContext): Promise<string> {
  const [uses, contents] = [usesOf(task), new Map<string, unknown>()];
  for (const [setting, { role }] of new Map(uses.map((use) => [settingOf(use), use]))) {
    const values = uses.flatMap((use) =>
      settingOf(use) === setting && typeof use.value === 'string' ? use.value : [],
    );
    const isMerged = task.kind === 'merge' && role === 'weights';
    const content = isMerged
      ? mergedContentOf(workspace, at(values, 0), context)
      : contentOf(workspace, values, role, context);
    contents.set(setting, await content);
  }
  const settings = mapUses(task, (use) => contents.get(settingOf(use)));
  return `${task.kind}-${keyOf(JSON.stringify(settings, canonical)).slice(0, 16)}`;
}

export interface Obtained extends Begun {
  readonly made: Made;
  readonly isReused: boolean;
  readonly seconds: number;
}

interface Errand {
  readonly task: StageTask;
  readonly key: string;
  readonly title: string;
  /** Called once it is known that there is work to do, and again when its run or question set exists. */
  readonly onWork: (begun: Begun) => Promise<void>;
}

export async function obtain(services: StageServices, { task, key, title, onWork }: Errand, context: JobContext) {
  const [{ workspace }, { signal, report }, kind] = [services, context, KINDS[task.kind]];
  const [folder, request] = [stageFolder(workspace, key), requestOf(task.kind, task.settings)];
  const onWait = (): void => report({ kind: 'progress', label: 'Waiting for another recipe that makes the same' });
  const release = await acquireLock(stageLock(folder), { signal, onWait });
  try {
    const record = await readStage(folder);
    const site = { ...services, folder, title, begun: Begun.parse(record) };
    const result = (made: Made, isReused: boolean): Obtained => ({ ...record, made, isReused });
    const kept = record.made && (await (kind.refresh?.(request, site) ?? intact(workspace, record.made)));
    if (kept) return result(kept, true);

    await removePartials(folder);
    await onWork({});
    record.made = undefined;
    let saving = Promise.resolve();
    const note = (begun: Begun): void => {
      Object.assign(record, begun);
      saving = saving.then(() => writeStage(folder, record)).then(() => onWork(begun));
      // It is awaited below.
      saving.catch(() => undefined);
    };
    const began = performance.now();
    const listening: JobContext = {
      signal,
      report(event) {
        if (event.kind === 'run' || event.kind === 'set') note(Begun.parse(event));
        report(event);
      },
    };
    let made: Made;
    try {
      made = await kind.make(request, site, listening);
      await saving;
      record.made = await keep(workspace, made);
    } finally {
      await saving;
      record.seconds += (performance.now() - began) / 1000;
      await writeStage(folder, record);
    }
    return result(made, false);
  } finally {
    await release();
  }
}
