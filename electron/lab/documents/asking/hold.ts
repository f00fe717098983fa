// Gets a whole text into the engine: from the state that was kept of it, and by reading the rest.
import { cacheBytes, readingWork } from '../../context/costs.ts';
import { readingRate } from '../../context/plan-window.ts';
import { readsAlike, type Route } from '../../context/route.ts';
import { describeFailure } from '../../errors.ts';
import { formatBytes } from '../../wording.ts';
import { removePartials, statOf } from '../../workspace/files.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import type { Setting } from './ask.ts';
import type { Inquiry } from './inquiry.ts';
import { dropKept, noteKept, readKept, stateFile } from './kept-context.ts';
import { traitsIn } from './plan.ts';
import type { LocalReader } from './reader.ts';
import { makeRoom, quotaOf, useEntry } from './reading-cache.ts';
import { watch } from './watch.ts';

/** A crash loses no more than this, unless saving would take over a tenth of the time. */
const SAVE_EVERY = 20_000;

export interface Place {
  readonly workspace: Workspace;
  readonly setting: Setting;
}

/** Saves the engine's state now and then while it reads. A full disk or quota costs only the next question's time. */
async function keeperOf({ report }: Inquiry, reader: LocalReader, place: Place, route: Route, tokens: number) {
  const { workspace, setting } = place;
  const folder = setting.contextFolder;
  if (!folder || setting.request.soFar) return undefined;
  const [file, bytes] = [stateFile(folder), cacheBytes(reader.profile.traits, route.kvType, tokens)];
  let [nextSave, keeps] = [performance.now() + SAVE_EVERY, true];
  const giveUp = (why: string): void => {
    keeps = false;
    report({ kind: 'notice', message: `The next question will have to read the text again. ${why}` });
  };
  await removePartials(folder);
  if (!(await makeRoom(workspace, 'contexts', bytes - ((await statOf(file))?.size ?? 0)))) {
    const quota = formatBytes(quotaOf('contexts'));
    giveUp(`Its cache needs ${formatBytes(bytes)} and the quota is ${quota}; WHETSTONE_CONTEXT_CACHE_GB raises that.`);
  }
  return async (held: number): Promise<void> => {
    const start = performance.now();
    if (!keeps || (held < tokens && start < nextSave)) return;
    await reader.engine
      .save(file)
      .then(() => noteKept(folder, { share: held / tokens, route }))
      .catch((error: unknown) => giveUp(describeFailure(error)));
    nextSave = performance.now() + Math.max(SAVE_EVERY, 10 * (performance.now() - start));
  };
}

async function usableState(folder: string | undefined, route: Route): Promise<string | undefined> {
  if (!folder) return undefined;
  const kept = await readKept(folder);
  if (kept && readsAlike(route, kept.route) && (await statOf(stateFile(folder)))) return stateFile(folder);
  await dropKept(folder);
  return undefined;
}

export async function hold(
  inquiry: Inquiry,
  reader: LocalReader,
  place: Place,
  route: Route,
  tokens: readonly number[],
  onShare: (share: number) => void,
): Promise<void> {
  const [{ corpus, signal }, { engine }, folder] = [inquiry, reader, place.setting.contextFolder];
  const versions = corpus.documents.map(({ version }) => version);
  await using _entry = folder ? await useEntry(folder, versions) : undefined;
  await engine.setAdapterStrength(1);
  let held = await engine.restore(tokens, route.capacity, await usableState(folder, route));
  if (held === tokens.length) return;
  const keep = await keeperOf(inquiry, reader, place, route, tokens.length);
  const workTo = (length: number): number => readingWork(traitsIn(place.setting), route, length);
  const show = watch(inquiry, 'Reading', tokens.length, held, workTo);
  while (held < tokens.length) {
    signal.throwIfAborted();
    const [before, start] = [held, performance.now()];
    held = await engine.readOn(tokens, { signal, onRead: (done) => show(done) });
    await reader.timed(readingRate(route), workTo(held) - workTo(before), start);
    onShare(held / tokens.length);
    await keep?.(held);
    show(held);
  }
}
