// A merge with its models found and its base chosen.
import { at } from '../../../native/numbers.ts';
import { agreedHabits, type Habits } from '../chat/habits.ts';
import { UsageError } from '../errors.ts';
import type { JobContext } from '../jobs/events.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { commonAncestor } from './ancestry.ts';
import { expectCoherent } from './config-file.ts';
import { membersOf, namesOf, withNames, type MergeConfig } from './config.ts';
import { isSameInput, resolveInput, type MergeInput } from './inputs.ts';
import { METHODS } from './methods.ts';
import { idleParameters } from './parameters.ts';

export interface SettledMerge {
  /** Each model goes by one name, the label of its input, and a base that was left to the default is written in. */
  readonly config: MergeConfig;
  readonly inputs: readonly MergeInput[];
  /** What changes are measured from, even where the method has no base. */
  readonly anchor: string;
  readonly habits: Habits;
}

export const inputNamed = <Input extends { label: string }>(inputs: readonly Input[], name: string): Input =>
  at(
    inputs,
    inputs.findIndex(({ label }) => label === name),
  );

/** The models that are merged, without a base that is only measured from. */
export function parentsOf({ config, inputs }: Pick<SettledMerge, 'config' | 'inputs'>): MergeInput[] {
  const names = new Set(membersOf(config).map(({ model }) => model));
  if (config.base_model && METHODS[config.merge_method].base !== 'reference') names.add(config.base_model);
  else if (config.base_model && names.size > 1) names.delete(config.base_model);
  return [...names].map((name) => inputNamed(inputs, name));
}

export async function settleMerge(workspace: Workspace, given: MergeConfig, context: JobContext) {
  const notice = (message: string) => context.report({ kind: 'notice', message });
  expectCoherent(given, 'The merge');
  idleParameters(given).forEach(notice);
  const inputs: MergeInput[] = [];
  const admit = (input: MergeInput): string => {
    const known = inputs.find((other) => isSameInput(other, input));
    if (!known) inputs.push(input);
    return (known ?? input).label;
  };
  const labels = new Map<string, string>();
  for (const name of namesOf(given)) labels.set(name, admit(await resolveInput(workspace, name, context)));
  const named = withNames(given, (name) => labels.get(name) ?? name);

  const { base: role } = METHODS[named.merge_method];
  const members = [...new Set(membersOf(named).map(({ model }) => model))].map((name) => inputNamed(inputs, name));
  const stated =
    named.base_model ?? (named.slices?.every((slice) => slice.base_model) ? named.slices[0] : {})?.base_model;
  const measuresFromBase = role === 'reference';
  const ancestor =
    measuresFromBase && stated
      ? undefined
      : await commonAncestor(workspace, members).catch((error: unknown) => {
          if (measuresFromBase) throw error;
          return undefined;
        });
  const anchor = ancestor ? admit(ancestor) : (stated ?? at(members, 0).label);
  if (measuresFromBase && !stated) {
    if (!ancestor)
      throw new UsageError(`${named.merge_method} needs a "base_model"; name the model that these were tuned from.`);
    context.report({ kind: 'plan', message: `The base is ${anchor}, the last state that these models shared.` });
  }
  const byDefault = { reference: anchor, start: at(members, 0).label, none: undefined }[role];
  const config = { ...named, base_model: stated ? named.base_model : byDefault };

  const parents = parentsOf({ config, inputs }).map((parent) => parent.habits);
  const habits = agreedHabits(parents);
  if (habits.system === undefined && parents.some(({ system }) => system !== undefined))
    notice(
      'These models were trained with different system prompts, so the merge stores none; give one with each use.',
    );
  return { config, inputs, anchor, habits } satisfies SettledMerge;
}
