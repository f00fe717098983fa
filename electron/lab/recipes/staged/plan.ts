// Checks a recipe whole, before anything starts or downloads.
import path from 'node:path';
import { z } from 'zod';
import { describeFailure, UsageError } from '../../errors.ts';
import { readConfig } from '../../merging/config-file.ts';
import { namesRewardFile, rewardOption } from '../../rewards/reward-option.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { anchored, expectPresent } from './ingredients.ts';
import { Inputs, Reference } from './inputs.ts';
import { KINDS } from './kinds/kinds.ts';
import { Fault, RecipeFile, Source, type Trail } from './source.ts';
import { headingOf, readStageOf, type Heading, type Stage, type StageTask } from './stages.ts';
import { requestOf } from './task-settings.ts';
import { mapUses, usesOf, type Role } from './uses.ts';

const SHOWN_PROBLEMS = 10;

/** All that a recipe is planned from, and so all that resuming it takes. */
export const Order = z.object({
  source: Source,
  size: z.string(),
  inputs: z.record(z.string(), z.unknown()),
  /** Where the paths among those inputs start. */
  workingFolder: z.string(),
});
export type Order = z.infer<typeof Order>;

export interface RecipeProblem {
  readonly file: string;
  readonly line: number;
  readonly stage?: string;
  /** What is wrong, and what to do. */
  readonly message: string;
}

export interface Plan {
  readonly file: RecipeFile;
  readonly inputs: Inputs;
  readonly stages: readonly Stage[];
  readonly problems: readonly RecipeProblem[];
}

/** A command's message names the setting that it is about. */
const trailIn = (error: unknown): Trail =>
  error instanceof Fault ? error.trail : (/(?<=--)[a-z-]+/.exec(describeFailure(error))?.slice(0, 1) ?? []);

async function within<T>(trail: Trail, action: () => Promise<T> | T): Promise<T> {
  try {
    return await action();
  } catch (error) {
    throw new Fault([...trail, ...trailIn(error)], describeFailure(error));
  }
}

/** With whole paths, and with the files that hold a reward or a merge read in. */
async function located(task: StageTask, { source, inputs, workingFolder }: Order): Promise<StageTask> {
  const given = new Set(Object.values(inputs).flat());
  const whole = (value: string, role: Role) => anchored(value, role, given.has(value) ? workingFolder : source.folder);
  const settings = { ...task.settings };
  const { reward, config } = settings;
  if (typeof reward === 'string' && namesRewardFile(reward))
    settings.reward = await within(['reward'], () => rewardOption(whole(reward, 'rows')));
  if (typeof config === 'string' && task.kind === 'merge')
    settings.config = await within(['config'], () => readConfig({ file: whole(config, 'rows') }));
  return {
    ...task,
    settings: mapUses({ ...task, settings }, ({ value, role }) =>
      value instanceof Reference ? value : whole(value, role),
    ),
  };
}

async function expectSound(workspace: Workspace, task: StageTask, places: Set<string>): Promise<void> {
  const standIns = mapUses(task, ({ value }) => (value instanceof Reference ? value.toJSON() : value));
  await KINDS[task.kind].expectSound(requestOf(task.kind, standIns), workspace);
  for (const { value, role, trail } of usesOf(task)) {
    if (value instanceof Reference) continue;
    await within(trail, () => expectPresent(workspace, value, role));
    if (role !== 'place') continue;
    if (places.has(value)) throw new Fault(trail, `Another stage writes ${value}; choose another place.`);
    places.add(value);
  }
}

/** What the task's own command cannot know to be wrong. */
function expectSoundUses(task: StageTask, stages: readonly Stage[], inputs: Inputs): void {
  for (const { value, role, trail } of usesOf(task)) {
    if (value instanceof Reference) {
      const source = stages.find(({ name }) => name === value.stage)?.tasks[0];
      if (value.output === 'held-out' && source?.settings.holdOut === 0)
        throw new Fault(trail, `${value.stage} holds nothing out; raise its "hold-out", or name other rows.`);
    } else if (role === 'place') {
      const name = [...inputs.values.keys()].find((input) => path.basename(value).includes(`$${input}`));
      if (name) throw new Fault(trail, `$${name} stands only for a whole value; make the whole place an input.`);
    }
  }
}

/** Each stage's first fault is listed. One in the YAML itself or in the inputs is thrown. */
export async function planStages(workspace: Workspace, order: Order): Promise<Plan> {
  const file = new RecipeFile(order.source);
  const inputs = new Inputs(file, order.size, order.inputs);
  const problems: RecipeProblem[] = [];
  const noting = <T>(index: number, stage: string | undefined, action: () => Promise<T> | T) =>
    within(['stages', index], action).catch((error: unknown) => {
      problems.push({
        file: order.source.label,
        line: file.lineOf(trailIn(error)),
        stage,
        message: describeFailure(error),
      });
    });
  const [headings, stages, places] = [[] as Heading[], [] as Stage[], new Set<string>()];
  for (const [index, written] of file.content.stages.entries())
    await noting(index, undefined, () => headings.push(headingOf(written, headings, inputs)));
  // Without every name, references would be refused for no fault of their own.
  for (const [index, heading] of problems.length > 0 ? [] : headings.entries()) {
    await noting(index, heading.name, async () => {
      const stage = readStageOf(file.content.stages[index] ?? {}, heading, headings, inputs);
      const tasks: StageTask[] = [];
      for (const task of stage.tasks) tasks.push(await within(task.trail, () => located(task, order)));
      stages.push({ ...stage, tasks });
      for (const task of tasks) await within(task.trail, () => expectSoundUses(task, stages, inputs));
      for (const task of tasks) await within(task.trail, () => expectSound(workspace, task, places));
    });
  }
  return { file, inputs, stages, problems };
}

/** A missing input is the same fault in many stages, and is told once. */
export function describeProblems(problems: readonly RecipeProblem[]): string {
  const distinct = problems.filter(
    ({ message }, index) => problems.findIndex((one) => one.message === message) === index,
  );
  const lines = distinct
    .slice(0, SHOWN_PROBLEMS)
    .map(({ file, line, stage, message }) => `${file} line ${line}${stage ? `, stage "${stage}"` : ''}: ${message}`);
  const more = distinct.length - lines.length;
  return [...lines, ...(more > 0 ? [`And ${more} more.`] : [])].join('\n');
}

export async function soundPlan(workspace: Workspace, order: Order): Promise<Plan> {
  const plan = await planStages(workspace, order);
  if (plan.problems.length > 0) throw new UsageError(describeProblems(plan.problems));
  return plan;
}
