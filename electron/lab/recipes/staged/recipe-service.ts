import { rm } from 'node:fs/promises';
import { keyOf } from '../../documents/asking/reading-cache.ts';
import { describeFailure, isAbort } from '../../errors.ts';
import type { JobContext } from '../../jobs/events.ts';
import { Supervisor, type JobListener } from '../../jobs/supervisor.ts';
import { publishingActivity } from '../../training/activity.ts';
import type { StageServices } from './kinds/kind.ts';
import { orderOf } from './outline.ts';
import { soundPlan, type Order, type Plan } from './plan.ts';
import { expectRecipe, openRecipe, recipeExists, recipeFolder, recipeIds, recipeLock } from './recipe-store.ts';
import { saveRecipe, type RecipeRecord } from './recipe-store.ts';
import { showRecipe, type RecipeReport } from './report.ts';
import type { RecipeRequest } from './request.ts';
import { Runner, waiting } from './runner.ts';
import { removeStagesExcept } from './stage-store.ts';

export type RecipeListener = JobListener<Pick<RecipeReport, 'recipe' | 'title' | 'status'>>;

interface Start {
  readonly recipe: string;
  readonly order: Order;
  readonly plan: Plan;
  readonly device: StageServices['device'];
}

/** Also lets other processes see how far the stage at work has come. */
function publishing(folder: string, { signal, report }: JobContext): JobContext {
  const publish = publishingActivity({ folder }, { signal, report: () => undefined }).report;
  return {
    signal,
    report(event) {
      if (event.kind === 'progress') publish(event);
      if (event.kind === 'stage') publish({ kind: 'progress', label: 'Starting' });
      if (event.kind === 'step')
        publish({ kind: 'progress', label: 'Training', done: event.metric.step, total: event.totalSteps });
      report(event);
    },
  };
}

/**
 * Runs recipes of several stages. The same stages have the same id, so starting a recipe again resumes it. The caller's
 * signal counts only until it has begun: from then on it ends by `stop`.
 */
export class RecipeService {
  readonly #supervisor = new Supervisor((recipe) => recipeLock(this.services.workspace, recipe), 'recipes');
  #active = 0;

  constructor(
    private readonly services: Omit<StageServices, 'device'>,
    private readonly onActivity?: RecipeListener,
  ) {}

  async start(request: RecipeRequest, context: JobContext): Promise<RecipeReport> {
    const order = await orderOf(request);
    const plan = await soundPlan(this.services.workspace, order);
    const recipe = `recipe-${keyOf(plan.file.title, plan.stages).slice(0, 8)}`;
    return this.#supervise({ recipe, order, plan, device: request.device }, context);
  }

  /** From its own copy of the YAML, whatever has become of the file. */
  async resume({ recipe, device }: Pick<Start, 'recipe'> & Pick<StageServices, 'device'>, context: JobContext) {
    const { workspace } = this.services;
    const { order } = await openRecipe(workspace, recipe);
    return this.#supervise({ recipe, order, plan: await soundPlan(workspace, order), device }, context);
  }

  async stop(recipe: string): Promise<{ wasRunning: boolean }> {
    await expectRecipe(this.services.workspace, recipe);
    return this.#supervisor.stop(recipe);
  }

  /** Its runs, question sets and models stay. Its rows and scores go, unless another recipe uses them. */
  async remove(recipe: string, signal?: AbortSignal): Promise<void> {
    const { workspace } = this.services;
    await expectRecipe(workspace, recipe);
    await this.#supervisor.remove(recipe, () => rm(recipeFolder(workspace, recipe), { recursive: true }), signal);
    // What a damaged record uses cannot be told, so then nothing goes.
    const others = await Promise.all((await recipeIds(workspace)).map((id) => openRecipe(workspace, id))).catch(
      () => undefined,
    );
    if (others)
      await removeStagesExcept(workspace, new Set(others.flatMap(({ stages }) => stages.flatMap(({ keys }) => keys))));
  }

  close(): Promise<void> {
    return this.#supervisor.close();
  }

  async #recordFor({ recipe, order, plan: { file, stages } }: Start): Promise<RecipeRecord> {
    const { workspace } = this.services;
    const earlier = (await recipeExists(workspace, recipe)) ? await openRecipe(workspace, recipe) : undefined;
    const { created = new Date().toISOString() } = earlier ?? {};
    return { title: file.title, created, order, status: 'running', stages: earlier?.stages ?? stages.map(waiting) };
  }

  async #supervise(start: Start, { signal: caller, report }: JobContext): Promise<RecipeReport> {
    const [{ workspace }, { recipe, plan, device }] = [this.services, start];
    await this.#supervisor.run(recipe, caller, async (signal) => {
      const record = await this.#recordFor(start);
      const save = (): Promise<void> => saveRecipe(workspace, recipe, record);
      await save();
      report({ kind: 'recipe', recipe });
      this.onActivity?.({ active: ++this.#active });
      try {
        const context = publishing(recipeFolder(workspace, recipe), { signal, report });
        await new Runner({ ...this.services, device }, plan.stages, record, save, context).run();
        record.status = 'completed';
      } catch (error) {
        record.status = isAbort(error) ? 'stopped' : 'failed';
        if (isAbort(error)) return;
        // The recipe resumes its run or its question set itself.
        record.error = describeFailure(error).replace(/ \("whetstone [^"]*" continues\)/, '');
        throw new Error(
          `${record.error} The stages before it are kept, for a changed recipe or for "whetstone recipes resume ${recipe}".`,
          { cause: error },
        );
      } finally {
        // On a full disk this fails too, and the recipe shows as stopped.
        await save().catch(() => undefined);
        this.onActivity?.({ active: --this.#active, ended: { recipe, title: record.title, status: record.status } });
      }
    });
    return showRecipe(workspace, recipe);
  }
}
