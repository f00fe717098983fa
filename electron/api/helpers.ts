// What the command line and the shell need of the lab, besides the contract.
export { describeDropped } from '../lab/agents/distil/verdicts.ts';
export { TaskName } from '../lab/context-test/catalogue.ts';
export { percent } from '../lab/documents/asking/coverage.ts';
export { readFollowed } from '../lab/documents/asking/followed.ts';
export { marksOf } from '../lab/documents/asking/marks.ts';
export { expectRoomForCsv } from '../lab/documents/asking/spreadsheet.ts';
export { UsageError } from '../lab/errors.ts';
export { installedFile, VERSION } from '../lab/installation.ts';
export { CATALOGUE } from '../lab/models/catalogue.ts';
export { readRecipeFile, trainCommand } from '../lab/recipes/recipe-file.ts';
export { describeProblems } from '../lab/recipes/staged/plan.ts';
export { hasStages } from '../lab/recipes/staged/source.ts';
export { rewardOption } from '../lab/rewards/reward-option.ts';
export { REWARD_NAMES } from '../lab/rewards/spec.ts';
export { kebabCase } from '../lab/settings.ts';
export { counted, formatBytes, formatDuration, listed } from '../lab/wording.ts';
export { defaultWorkspace } from '../lab/workspace/workspace.ts';
