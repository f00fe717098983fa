import { rm } from 'node:fs/promises';
import { describeFailure, failureKind, isAbort, unlessMissing } from '../errors.ts';
import type { JobContext } from '../jobs/events.ts';
import { Supervisor, type JobListener } from '../jobs/supervisor.ts';
import { givenOf } from '../training/defaults.ts';
import { readRecord, writeRecord } from '../workspace/records.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { commission, fulfil, type Commission } from './commission.ts';
import { describeSuccession, forerunnerOf, inheritReplies } from './forerunner.ts';
import { DEFAULT_COUNT, type ResumeRequest, type RowOptions, type SynthRequest } from './request.ts';
import { reportOf, type SetReport } from './set-report.ts';
import { changingSet, filesFor, writeRows, type SetRows } from './set-rows.ts';
import { expectSet, openSet, setFile, setFolder, setLock, SetRecord } from './set-store.ts';

export type SetListener = JobListener<Pick<SetReport, 'set' | 'title' | 'status'>>;

export type Synthesised = SetReport & SetRows;

/**
 * Writes question sets. The same request names the same set, so starting it again resumes it. The caller's signal
 * counts only until the set exists: from then on it ends by `stop`.
 */
export class SetService {
  readonly #supervisor = new Supervisor((set) => setLock(this.workspace, set), 'questions');
  #active = 0;

  constructor(
    private readonly workspace: Workspace,
    private readonly onActivity?: SetListener,
  ) {}

  async start(request: SynthRequest, context: JobContext): Promise<Synthesised> {
    return this.#supervise(await commission(this.workspace, request, context), context);
  }

  /** For a recipe, which may share the set with a user: it loses no rows, and keeps its own file and form of them. */
  async atLeast(request: SynthRequest, context: JobContext): Promise<SetReport> {
    const order = await commission(this.workspace, request, context);
    const earlier = await reportOf(this.workspace, order.set).catch(() => undefined);
    if (earlier && earlier.kept >= (request.count ?? DEFAULT_COUNT)) {
      context.report({ kind: 'set', set: order.set });
      return { ...earlier, status: 'completed', message: undefined };
    }
    return this.#supervise(order, context, earlier && { out: earlier.request.out, context: earlier.request.context });
  }

  async resume({ set, ...limits }: ResumeRequest, context: JobContext): Promise<Synthesised> {
    const { request } = await openSet(this.workspace, set);
    const order = await commission(this.workspace, { ...request, overwrite: false, ...givenOf(limits) }, context);
    if (order.set !== set)
      throw new Error(`The documents or the models of ${set} have changed since it began; start a new set.`);
    return this.#supervise(order, context);
  }

  async stop(set: string): Promise<{ wasRunning: boolean }> {
    await expectSet(this.workspace, set);
    return this.#supervisor.stop(set);
  }

  async remove(set: string, signal?: AbortSignal): Promise<void> {
    await expectSet(this.workspace, set);
    await this.#supervisor.remove(set, () => rm(setFolder(this.workspace, set), { recursive: true }), signal);
  }

  close(): Promise<void> {
    return this.#supervisor.close();
  }

  #update(set: string, change: (record: SetRecord | undefined) => Promise<object> | object): Promise<void> {
    const file = setFile(this.workspace, set, 'record');
    return changingSet(this.workspace, set, async () =>
      writeRecord(file, await change(await unlessMissing(readRecord(file, SetRecord), undefined))),
    );
  }

  #supervise(order: Commission, { signal: caller, report }: JobContext, kept?: RowOptions): Promise<Synthesised> {
    const { set, title, request, cast } = order;
    return this.#supervisor.run(set, caller, async (signal) => {
      await this.#update(set, async (earlier) => {
        const { created = new Date().toISOString(), published } = earlier ?? {};
        const forerunner = earlier ? undefined : await forerunnerOf(this.workspace, request);
        if (forerunner) report({ kind: 'notice', message: describeSuccession(forerunner) });
        await filesFor(request, published);
        if (forerunner) await inheritReplies(this.workspace, forerunner, set);
        return {
          title,
          created,
          request: { ...request, ...kept },
          writer: cast.writerName,
          published,
        } satisfies SetRecord;
      });
      report({ kind: 'set', set });
      this.onActivity?.({ active: ++this.#active });
      let status: SetReport['status'] = 'failed';
      try {
        const result = await this.#write(order, { signal, report });
        status = result.status;
        return result;
      } finally {
        this.onActivity?.({ active: --this.#active, ended: { set, title, status } });
      }
    });
  }

  async #write(order: Commission, context: JobContext): Promise<Synthesised> {
    const { set, request } = order;
    try {
      const ending = await fulfil(order, context);
      await this.#update(set, (record) => ({ ...record, ending }));
    } catch (error) {
      if (isAbort(error)) return reportOf(this.workspace, set, true);
      const cause = describeFailure(error);
      // On a full disk this fails too, and the set shows as stopped.
      await this.#update(set, (record) => ({ ...record, error: cause })).catch(() => undefined);
      if (failureKind(error) !== 'other') throw error;
      throw new Error(`${cause.replace(/\.$/, '')} ("whetstone questions resume ${set}" continues).`, { cause: error });
    }
    const result = await reportOf(this.workspace, set, true);
    const { out, overwrite } = request;
    return { ...result, ...(result.kept > 0 && (await writeRows(this.workspace, { set, out, overwrite }))) };
  }
}
