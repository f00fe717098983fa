import { InvalidArgumentError, type Command } from 'commander';
import type { Api, RunReport } from '../api/contract.ts';
import { CATALOGUE, hasStages, kebabCase, readRecipeFile, rewardOption, UsageError } from '../api/helpers.ts';
import { examples, MODEL_HELP, number, withColumns, withDevice, withHabits, withOptions } from './options.ts';
import type { Commands, InputOf } from './options.ts';
import { checkRecipe, runRecipe } from './recipe-commands.ts';
import { AGENT_HELP, withResearcher } from './research-options.ts';
import { describeFindings, describeResult } from './results.ts';
import { withRlOptions } from './rl-options.ts';
import type { Job, Session } from './session.ts';
import { describeEnd, describePlan, describeSeries } from './training-text.ts';

type Settings = InputOf<Api['runs']['train']>;
type TrainOptions = Settings & { resume?: string; from?: string };

/** `128,96`, or the same as JSON, as a run's own command gives it. */
function readerSizes(text: string): unknown {
  const [, section, memory] = /^(?:\{"section":)?(\d+), ?(?:"memory":)?(\d+)\}?$/.exec(text) ?? [];
  if (!section) throw new InvalidArgumentError('Write the two sizes as in 128,96.');
  return { section: Number(section), memory: Number(memory) };
}

export async function recipeOf<Given extends Partial<Settings>>(file: string | undefined, options: Given) {
  const recipe = { model: CATALOGUE.default, ...(file && (await readRecipeFile(file))) };
  // A length given here replaces the recipe's, in whichever unit that was.
  if (options.epochs !== undefined) delete recipe.steps;
  return { ...recipe, ...options };
}

async function trainingJob(
  { api }: Session,
  file: string | undefined,
  { resume, ...given }: TrainOptions,
): Promise<Job<RunReport>> {
  if (resume === undefined) {
    const { from, ...options } = given;
    if (from !== undefined) {
      const changes = { ...(file && (await readRecipeFile(file))), ...options };
      return (call) => api.runs.duplicate({ from, ...changes }, call);
    }
    const recipe = await recipeOf(file, options);
    return (call) => api.runs.train(recipe, call);
  }
  const { device, memoryLimit, ...others } = given;
  const [other = file] = Object.keys(others).map((key) => `--${kebabCase(key)}`);
  if (other)
    throw new UsageError(
      `A resumed run keeps its settings; leave out ${other}, or start a new run with --model ${resume}.`,
    );
  return (call) =>
    api.runs.resume(
      { run: resume, ...(device && { device }), ...(memoryLimit !== undefined && { memoryLimit }) },
      call,
    );
}

/** The options are the recipe's inputs of the same names. */
function trainInStages(session: Session, source: string, { device, ...options }: TrainOptions, dryRun?: boolean) {
  const inputs = Object.fromEntries(Object.entries<unknown>(options).map(([key, value]) => [kebabCase(key), value]));
  return (dryRun ? checkRecipe : runRecipe)(session, { source, inputs, device });
}

/** The settings that mean the same here and in a job for a cluster. */
export const withRecipeOptions = (command: Command): Command =>
  command
    .option('--model <model>', `${MODEL_HELP} (default ${CATALOGUE.default})`)
    .option('--data <file>', 'CSV, XLSX, JSON, JSONL or Parquet; for cpt also a text file')
    .option('--name <text>', "shown in lists (default: the data file's)")
    .option(
      '--goal <goal>',
      'categories, fields, replies or reward: holds rows out, and compares base and tuned on them',
    )
    .option('--held-out <file>', 'rows for that comparison')
    .option('--held-out-sheet <sheet>', "that file's sheet, or without one another sheet of the data")
    .option('--hold-out <fraction>', 'or their share of the data (default 0.2)', number)
    .option(
      '--method <method>',
      'sft (replies only; the default), cpt (plain text), or grpo, dapo or gspo (by a reward)',
    )
    .option('--epochs <number>', 'passes over the data (default 2)', number)
    .option('--steps <count>', 'updates, instead of --epochs', number)
    .option('--batch <rows>', 'rows an update; any size fits, by accumulation (default 8)', number)
    .option('--lr <rate>', 'the highest learning rate (default 2e-4; 3e-5 by a reward)', number)
    .option('--schedule <shape>', 'linear (the default), cosine or constant (the default by a reward)')
    .option('--warmup <fraction>', 'share of the steps over which the rate rises (default 0.03; 0 by a reward)', number)
    .option('--weight-decay <number>', 'default 0', number)
    .option('--clip <norm>', 'the largest gradient norm; 0 for no limit (default 1)', number)
    .option('--rank <count>', "the adapter's rank (default 16)", number)
    .option('--alpha <number>', "the adapter's scale (default twice the rank)", number)
    .option(
      '--max-length <tokens>',
      "cuts longer rows (default: the model's context; windows of 1024 for text)",
      number,
    )
    .option(
      '--rope-base <number>',
      "trains with this RoPE base, and lets --max-length pass the model's context",
      number,
    )
    .option('--stages <lengths>', 'rising lengths, each with its RoPE base if that changes, as in 8192,32768:1e6')
    .option('--validation <fraction>', 'share held out (default 0.1, at most 200 rows; none below 50 rows)', number)
    .option('--validate-every <steps>', 'default: ten times a run', number)
    .option(
      '--patience <count>',
      'validations without a gain that end the run; 0 never ends it (default 4; 0 by a reward)',
      number,
    )
    .option('--checkpoint-every <steps>', 'keeps the adapter at these steps too, as RUN@STEP', number)
    .option('--seed <number>', 'default 0', number)
    .option('--split-seed <number>', 'chooses the rows that are held out (default: --seed)', number);

export const trainCommands: Commands = (program, session) => {
  const { api } = session;
  const train = program
    .command('train')
    .description('fine-tune a model with LoRA')
    .argument('[recipe]', 'a YAML file of these options, without their dashes, or of several stages (see "recipes")');
  withRecipeOptions(train)
    .option('--agent <agent>', `memory trains a reader of long texts, and ${AGENT_HELP} a researcher`)
    .option(
      '--documents <paths...>',
      'files and folders: what a researcher searches, and without --data where facts are planted',
    )
    .option('--library <name>', "or a library's documents")
    .option('--rows <count>', 'how many such rows are made (default 480; 400 for a researcher)', number)
    .option('--reader <sizes>', "the tokens of a reader's section and of its memory (default 56,128)", readerSizes)
    .option('--samples <rows>', 'answers these many rows at each validation, for the dashboard', number)
    .option('--seeds <count>', 'queues these many runs that differ only in their seed', number)
    .option('--from <run>', 'duplicates RUN, or goes on from RUN@STEP, with only the options given here changed')
    .option('--memory-limit <gigabytes>', 'plans for no more than this (default: what is free)', number)
    .option('--dry-run', "gives the steps, memory and time, and a reward's signal, and trains nothing")
    .option('--resume <run>', 'continues a run exactly where it was saved');
  withOptions(train, withColumns, withHabits, withDevice, withResearcher, withRlOptions).action(
    async (
      file: string | undefined,
      { dryRun, reward, ...others }: TrainOptions & { dryRun?: true; reward?: string },
    ) => {
      const options = { ...others, ...(reward !== undefined && { reward: await rewardOption(reward) }) };
      if (file !== undefined && (await hasStages(file))) return trainInStages(session, file, options, dryRun);
      if (dryRun) {
        if (options.resume ?? options.from)
          throw new UsageError(`--dry-run is for a new run; leave out --${options.from ? 'from' : 'resume'}.`);
        const recipe = await recipeOf(file, options);
        const plan = await session.follow((call) => api.runs.plan(recipe, call));
        return session.print(plan, () => describePlan(plan));
      }
      const report = await session.followSaving(await trainingJob(session, file, options), 'run');
      const { metrics, ...facts } = report;
      const result = report.hasResult
        ? await session.follow((call) => api.runs.result({ run: report.run }, call))
        : undefined;
      const { runs } = report.series ? await api.runs.list() : { runs: [] };
      const seriesRuns = runs.flatMap(({ run, series }) => (series === report.series ? [run] : [])).reverse();
      const members = await Promise.all(seriesRuns.map((run) => api.runs.show({ run })));
      const { loss, reward: earned } = metrics.at(-1) ?? {};
      session.print({ ...facts, loss, reward: earned, result, ...(report.series && { seriesRuns }) }, () =>
        [
          result && describeResult(result),
          describeFindings(report),
          describeEnd(report),
          report.series && describeSeries(members),
        ]
          .filter(Boolean)
          .join('\n\n'),
      );
    },
  );
  examples(
    train,
    'train --model qwen3-0.6b --data tickets.csv',
    'train --data tickets.xlsx --goal categories --dry-run',
    'train --data notes.txt --method cpt',
    'train --data long.jsonl --stages 32768:1e6,65536:2e6',
    'train recipe.yaml --lr 1e-4',
    'train --data sums.jsonl --method grpo --reward number --sft-steps 12',
    'train --agent memory --documents contracts/',
    'train --agent research --library contracts',
    'train --from RUN --entropy-band off --seeds 3',
    'train --resume RUN',
  );
};
