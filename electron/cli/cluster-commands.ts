import { existsSync } from 'node:fs';
import type { Api, ExportedJob, ImportedJob } from '../api/contract.ts';
import { counted, hasStages, rewardOption, UsageError } from '../api/helpers.ts';
import { examples, withColumns, withDevice, withHabits, withOptions, type Commands, type InputOf } from './options.ts';
import { withRlOptions } from './rl-options.ts';
import { printable } from './terminal.ts';
import { recipeOf, withRecipeOptions } from './train-commands.ts';

type ExportRequest = InputOf<Api['cluster']['export']>;
type ImportRequest = InputOf<Api['cluster']['import']>;

async function exportRequest(source: string | undefined, options: ExportRequest): Promise<ExportRequest> {
  const isFile = source !== undefined && (existsSync(source) || /\.ya?ml$/i.test(source));
  if (source !== undefined && !isFile) return { ...options, from: source };
  if (isFile && (await hasStages(source)))
    throw new UsageError(`${source} has several stages, and a job is one run; export the run or the settings of one.`);
  return recipeOf(source, options);
}

function describeExport({ path, method = 'sft', totalSteps, rows, weights, leftBehind }: ExportedJob): string {
  return [
    `Wrote ${path}: ${counted(totalSteps, 'step')} of ${method.toUpperCase()} on ${counted(rows.training, 'row')}, for ${weights}.`,
    ...(leftBehind.length > 0 ? ['These do not carry over:', ...leftBehind.map((sentence) => `  ${sentence}`)] : []),
    'Its README.md says how to launch it. Bring it back with: whetstone import-job FOLDER',
  ].join('\n');
}

function describeImport({ run, steps, resultStep, there, check }: ImportedJob): string {
  const score = there && there.score !== null ? ` and a score of ${there.score.toFixed(3)}` : '';
  const scores = check?.message ?? (there && `There it had a held-out loss of ${there.loss.toFixed(4)}${score}.`);
  return [
    `Imported ${run}: ${counted(steps, 'step')}, with the adapter of step ${resultStep}.`,
    ...(scores ? [scores] : []),
    `Try it with: whetstone chat --model ${run}`,
  ].join('\n');
}

export const clusterCommands: Commands = (program, session) => {
  const { api } = session;
  const send = program
    .command('export-job')
    .description('write a run as a folder that trains it on a cluster, with TRL under Accelerate')
    .argument('[run-or-recipe]', 'a run, or a YAML file of the options of "train"; those given here override it')
    .option('--out <folder>', 'the folder to make, or one to make it in (default: here)')
    .option('--weights <name>', "the Hub repository or folder that the cluster loads (default: the model's origin)");
  withOptions(send, withRecipeOptions, withColumns, withHabits, withRlOptions).action(
    async (source: string | undefined, { reward, ...others }: Omit<ExportRequest, 'reward'> & { reward?: string }) => {
      const options = { ...others, ...(reward !== undefined && { reward: await rewardOption(reward) }) };
      const request = await exportRequest(source, options);
      const result = await session.follow((call) => api.cluster.export(request, call));
      session.print(result, () => printable(describeExport(result)));
    },
  );
  examples(
    send,
    'export-job RUN --out tickets-job',
    'export-job RUN --model Qwen/Qwen3-32B',
    'export-job --model Qwen/Qwen3-14B --data sums.jsonl --method grpo --reward number',
    'export-job recipe.yaml --batch 64',
  );

  const fetch = program
    .command('import-job')
    .description('make a run of a job that has finished on a cluster, and check that it scores the same here')
    .argument('<folder>', 'the folder that export-job wrote, with its output')
    .option('--model <model>', "this machine's copy of the base (default: the one that the job was made from)")
    .option('--name <text>', 'shown in lists')
    .option('--no-verify', 'do not score the held-out rows here');
  withDevice(fetch).action(async (folder: string, options: Omit<ImportRequest, 'folder'>) => {
    const result = await session.follow((call) => api.cluster.import({ folder, ...options }, call));
    session.print(result, () => printable(describeImport(result)));
  });
  examples(fetch, 'import-job tickets-job', 'import-job tickets-job --model Qwen/Qwen3-32B-GGUF:Q4_K_M');
};
