// The recipe of a duplicate: its original's, but for the changes.
import { isDeepStrictEqual } from 'node:util';
import { Researcher } from '../agents/settings.ts';
import { ColumnOptions } from '../datasets/example.ts';
import { HeldOutOptions } from '../datasets/held-out.ts';
import { UsageError } from '../errors.ts';
import { kebabCase } from '../settings.ts';
import { withoutDefaults } from './defaults.ts';
import type { Recipe } from './recipe.ts';
import { isForRlOnly, isRl } from './rl/settings.ts';
import type { Run } from './run-store.ts';

/** These decide the rows, their split, or the shape of the adapter. */
const FIXED = [
  ...['model', 'data', 'agent', 'reader', 'goal', 'holdOut', 'validation', 'splitSeed', 'maxLength', 'rank', 'alpha'],
  ...['documents', 'library'],
  ...Object.keys({ ...Researcher.shape, ...ColumnOptions.shape, ...HeldOutOptions.shape }),
];

/** What decides the phase that a step lies in, which for steps already taken must stay as it was. */
function pacingOf({ method, phases = [], stages, steps }: Recipe): string[] {
  if (!isRl(method)) return ['stages', ...(stages ? ['steps', 'epochs', 'batch'] : [])];
  return ['sftSteps', 'phases', ...(phases.length > 1 ? ['steps', 'epochs', ...(steps ? [] : ['batch'])] : [])];
}

function expectAllowed({ id, record: { recipe } }: Run, step: number, changes: Partial<Recipe>): void {
  const was = new Map<string, unknown>(Object.entries(recipe));
  for (const [key, value] of Object.entries<unknown>(changes)) {
    if (isDeepStrictEqual(value, was.get(key))) continue;
    const flag = `--${kebabCase(key)}`;
    if (FIXED.includes(key))
      throw new UsageError(`A duplicate keeps the rows and the adapter of ${id}; leave out ${flag}.`);
    if (step > 0 && key === 'ropeBase')
      throw new UsageError(
        `${id}@${step} has its RoPE base already; change it in a new run, with --model ${id}@${step}.`,
      );
    if (step > 0 && pacingOf(recipe).includes(key))
      throw new UsageError(
        `${flag} would move the ${isRl(recipe.method) ? 'phases' : 'stages'} that ${id}@${step} has been through; duplicate the run from its beginning.`,
      );
  }
}

/** Defaults, and what was read off the rows, are left behind, so that the changes can bring their own. */
export function changedRecipe(original: Run, step: number, changes: Partial<Recipe>) {
  expectAllowed(original, step, changes);
  const { recipe, fromRows = [] } = original.record;
  const method = changes.method ?? recipe.method;
  const applies = ([key]: [string, unknown]): boolean =>
    (isRl(method) || !isForRlOnly(key, changes.goal ?? recipe.goal)) &&
    !fromRows.includes(key) &&
    (key !== 'steps' || changes.epochs === undefined);
  const inherited = Object.fromEntries(Object.entries<unknown>(withoutDefaults(recipe)).filter(applies));
  const { model, data, rank, alpha, splitSeed = recipe.seed } = recipe;
  const thinking = changes.thinking === 'auto' ? recipe.thinking : (changes.thinking ?? recipe.thinking);
  // Supervised steps that reinforcement follows are its warm-up.
  const warmUp = step > 0 && isRl(method) && !isRl(recipe.method) ? { sftSteps: step } : {};
  return { ...inherited, ...changes, ...warmUp, model, data, method, rank, alpha, splitSeed, thinking };
}
