// Takes a recipe through its stages in order, and keeps its record up to date.
import { describeFailure, isAbort, NoRowsError } from '../../errors.ts';
import type { JobContext } from '../../jobs/events.ts';
import { toStoredPath } from '../../workspace/workspace.ts';
import { Reference } from './inputs.ts';
import type { StageServices } from './kinds/kind.ts';
import { keyOfTask, obtain, type Obtained } from './obtain.ts';
import { outlineOf } from './outline.ts';
import type { RecipeRecord, StageState } from './recipe-store.ts';
import type { Made } from './stage-store.ts';
import { sourcesOf, type Stage, type StageTask } from './stages.ts';
import { mapUses } from './uses.ts';

export function waiting(stage: Stage): StageState {
  const outline = outlineOf(stage);
  return { ...outline, scores: [...outline.scores], status: 'waiting', keys: [] };
}

const outputOf = (made: Made | undefined, output = ''): string | undefined =>
  made?.models?.[output] ?? made?.files[output];

export class Runner {
  readonly #made = new Map<string, Made>();

  constructor(
    private readonly services: StageServices,
    private readonly stages: readonly Stage[],
    private readonly record: RecipeRecord,
    private readonly save: () => Promise<void>,
    private readonly context: JobContext,
  ) {}

  async run(): Promise<void> {
    const { signal, report } = this.context;
    for (const [index, stage] of this.stages.entries()) {
      signal.throwIfAborted();
      const state = (this.record.stages[index] = { ...waiting(stage), keys: this.record.stages[index]?.keys ?? [] });
      const enter = async (status: StageState['status'], message = state.message): Promise<void> => {
        Object.assign(state, { status, message });
        await this.save();
        report({ kind: 'stage', stage: state.name, status, message, index, total: this.stages.length });
      };
      await enter('running');
      try {
        await enter(await this.#perform(stage, state));
      } catch (error) {
        if (isAbort(error) || signal.aborted) {
          await enter('stopped');
          throw new DOMException('Stopped.', 'AbortError');
        }
        const isSkipped = stage.optional && error instanceof NoRowsError;
        const message = `${error instanceof NoRowsError ? 'It has no rows. ' : ''}${describeFailure(error)}`;
        await enter(isSkipped ? 'skipped' : 'failed', message);
        if (!isSkipped) throw new Error(`The stage "${stage.name}" failed. ${message}`, { cause: error });
      }
    }
  }

  async #perform(stage: Stage, state: StageState): Promise<StageState['status']> {
    const { workspace } = this.services;
    const keys: string[] = [];
    const results: Obtained[] = [];
    for (const written of stage.tasks) {
      const task = this.#filled(written);
      const context = this.#contextOf(task);
      const key = await keyOfTask(workspace, task, context);
      keys.push(key);
      state.keys = [...new Set([...state.keys, key])];
      await this.save();
      const onWork = async (begun: object): Promise<void> => {
        Object.assign(state, begun);
        if (task.score === undefined) this.#forgetAfter(stage);
        await this.save();
      };
      const title = `${this.record.title} ${stage.name}`;
      const result = await obtain(this.services, { task, key, title, onWork }, context);
      results.push(result);
      this.#note(task, result, state);
    }
    state.keys = keys;
    if (state.message !== undefined) return 'skipped';
    // A new score alone does not make a model anew.
    return results.slice(0, stage.kind === 'eval' ? undefined : 1).every(({ isReused }) => isReused)
      ? 'reused'
      : 'completed';
  }

  #note({ score: name }: StageTask, { made, run, set, seconds }: Obtained, state: StageState): void {
    const stored = (file?: string): string | undefined => file && toStoredPath(this.services.workspace, file);
    const { files, rows, heldOutRows, skipped: message, measured } = made;
    state.seconds = (state.seconds ?? 0) + seconds;
    if (name !== undefined) {
      state.scores = state.scores.map((one) =>
        one.name === name ? { name, ...measured, path: stored(files.evaluation) } : one,
      );
      return;
    }
    this.#made.set(state.name, made);
    const [model, path] = [outputOf(made, 'model'), stored(files.rows ?? files.file)];
    Object.assign(state, { run, set, rows, heldOutRows, message, model, path });
  }

  /** A list goes on without an output that has no rows. Any other setting needs it. */
  #filled(task: StageTask): StageTask {
    const settings = mapUses(task, ({ value, trail }) => {
      if (!(value instanceof Reference)) return value;
      const output = outputOf(this.#made.get(value.stage), value.output);
      if (output !== undefined || typeof trail.at(-1) === 'number') return output;
      const remedy =
        value.output === 'held-out' ? 'raise its count or hold-out' : 'join it with other rows in a filter stage';
      throw new NoRowsError(`${value.toJSON()} is empty; ${remedy}.`);
    });
    // Of these lists a command takes none that is empty.
    if (Array.isArray(settings.exclude) && settings.exclude.length === 0) delete settings.exclude;
    return { ...task, settings };
  }

  #contextOf({ score }: StageTask): JobContext {
    const { signal, report } = this.context;
    if (score === undefined) return this.context;
    return {
      signal,
      report: (event) => report(event.kind === 'progress' ? { ...event, label: `${event.label} (${score})` } : event),
    };
  }

  /** What later stages made from an earlier output of this one no longer belongs in the table. */
  #forgetAfter({ name }: Stage): void {
    const stale = new Set([name]);
    for (const [index, later] of this.stages.entries()) {
      if (later.name === name || !sourcesOf(later.tasks).some((source) => stale.has(source))) continue;
      stale.add(later.name);
      this.record.stages[index] = { ...waiting(later), keys: this.record.stages[index]?.keys ?? [] };
    }
  }
}
