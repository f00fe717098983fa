// How to train a run again, which its recipe alone does not always say.
import { describeRecipe, trainCommand, type RecipeText } from '../recipes/recipe-file.ts';
import type { Run } from './run-store.ts';

export function describeRepeat({ id, record }: Run): RecipeText {
  const { recipe, duplicateOf, forkStep, changes, bandChanges = [] } = record;
  const { yaml, command } = describeRecipe(recipe);
  const remarks = [
    ...(forkStep ? [`It went on from ${duplicateOf}, which this recipe does not say.`] : []),
    ...bandChanges.map(({ step, band }) => `From step ${step} its entropy band was ${String(band)}.`),
  ];
  const repeat = forkStep ? { from: duplicateOf, ...changes } : bandChanges.length > 0 && { from: id };
  return {
    yaml: remarks.map((remark) => `# ${remark}\n`).join('') + yaml,
    command: repeat ? trainCommand(repeat) : command,
  };
}
