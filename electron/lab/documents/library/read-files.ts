// Brings the kept texts up to date with their files. Readers run in a worker, so one that crashes or hangs costs one file.
import { describeFailure, FinalError, UsageError } from '../../errors.ts';
import { progressReporter, type JobContext } from '../../jobs/events.ts';
import { JobWorker } from '../../jobs/job-worker.ts';
import { formatBytes, formatDuration } from '../../wording.ts';
import { statOf } from '../../workspace/files.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { MAX_DOCUMENT_BYTES, READER_VERSION } from '../extract/formats.ts';
import { changeLedger, DAY, keyOf, pruned, readLedger, removeOrphans, type Entry, type Outcome } from './ledger.ts';
import { failed, NOTHING, outcomeOf } from './outcome.ts';
import { libraryTest } from './store.ts';
import { keptText, textFile, versionOf } from './text-cache.ts';
import { inTheCloud, type FoundFile } from './walk.ts';

/** How long a reader may go without reporting progress. */
const PATIENCE = 180e3;
/** Some disks keep times no finer than this, so a file that is younger may change again and keep its stamp. */
const CLOCK_TICK = 2000;

export interface ReadOptions {
  readonly encoding?: string;
  /** Tries again those that failed, though they have not changed. */
  readonly retry?: boolean;
}

export type ReadFile = FoundFile & { readonly outcome: Outcome };

const stampOf = ({ stats }: FoundFile, encoding = ''): string =>
  [READER_VERSION, encoding, stats.size, stats.mtimeMs, stats.ctimeMs, stats.ino].join();

/** Reading such a file starts a download, which fails or hangs offline. Small ones may lie in their folder's own blocks. */
const mayBeInTheCloud = ({ stats }: FoundFile): boolean => stats.blocks === 0 && stats.size > 4096;

async function readOne(
  workspace: Workspace,
  worker: JobWorker,
  found: FoundFile,
  options: ReadOptions,
  context: JobContext,
  onStop: (version: string) => void,
) {
  const [{ file, stats }, { encoding }] = [found, options];
  if (stats.size > MAX_DOCUMENT_BYTES)
    return failed(file, `${file} is over the limit of ${formatBytes(MAX_DOCUMENT_BYTES)}; split it.`);
  const silence = new AbortController();
  const watchdog = setTimeout(() => silence.abort(), PATIENCE);
  const stop = (): void => silence.abort();
  context.signal.addEventListener('abort', stop);
  let version: string | undefined;
  try {
    version = await versionOf(file, encoding, silence.signal);
    const kept = await keptText(workspace, version);
    if (kept) return outcomeOf(version, kept);
    const report: JobContext['report'] = (event) => {
      watchdog.refresh();
      context.report(event);
    };
    const outcome = await worker.run(
      'readDocument',
      { workspace, file, version, encoding },
      { signal: silence.signal, report },
    );
    return outcome.failure && mayBeInTheCloud(found) ? failed(file, inTheCloud(file)) : outcome;
  } catch (error) {
    if (version && context.signal.aborted) onStop(version);
    context.signal.throwIfAborted();
    if (error instanceof UsageError || error instanceof FinalError) throw error;
    if (!version) return failed(file, mayBeInTheCloud(found) ? inTheCloud(file) : describeFailure(error));
    await worker.close();
    const fault = silence.signal.aborted
      ? `kept its reader busy for ${formatDuration(PATIENCE / 1000)}`
      : 'crashed its reader';
    return failed(file, `${file} ${fault}; open it in its own program and save it again, or split it.`);
  } finally {
    clearTimeout(watchdog);
    context.signal.removeEventListener('abort', stop);
  }
}

export async function readFiles(
  workspace: Workspace,
  files: readonly FoundFile[],
  options: ReadOptions,
  context: JobContext,
) {
  const known = new Map((await readLedger(workspace)).toReversed().map((entry) => [keyOf(entry), entry]));
  const stands = async (found: FoundFile, { version }: Outcome): Promise<boolean> =>
    version ? !!(await statOf(textFile(workspace, version))) : !options.retry && !mayBeInTheCloud(found);
  const [read, news]: [ReadFile[], Entry[]] = [[], []];
  const progress = progressReporter(context, 'Reading files', files.length);
  await using worker = new JobWorker();
  try {
    for (const found of files) {
      context.signal.throwIfAborted();
      const [{ file, stats }, stamp, used] = [found, stampOf(found, options.encoding), Date.now()];
      let entry = known.get(keyOf({ file, stamp }));
      if (entry && (await stands(found, entry.outcome))) {
        if (used - entry.used > DAY) news.push({ ...entry, used });
      } else {
        if (files.length > 1) progress(read.length);
        // The pages that a stopped read has recognised are then kept, and deleted, like a text.
        const onStop = (version: string): void =>
          void news.push({ file, stamp: '', used, outcome: { ...NOTHING, version } });
        const outcome = await readOne(workspace, worker, found, options, context, onStop);
        entry = { file, stamp: Math.abs(used - stats.mtimeMs) < CLOCK_TICK ? '' : stamp, used, outcome };
        news.push(entry);
      }
      read.push({ ...found, outcome: entry.outcome });
    }
  } finally {
    if (news.length > 0) {
      const isInLibrary = await libraryTest(workspace);
      await changeLedger(workspace, (entries) => pruned([...news, ...entries], isInLibrary));
      await removeOrphans(workspace);
    }
  }
  return read;
}
