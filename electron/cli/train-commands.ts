import type { Api, RunReport, RunSummary } from '../api/contract.ts';
import {
  CATALOGUE,
  counted,
  formatBytes,
  formatDuration,
  kebabCase,
  readRecipeFile,
  UsageError,
} from '../api/helpers.ts';
import { examples, MODEL_HELP, number, withColumns, withDevice, withHabits, withOptions } from './options.ts';
import type { Commands, InputOf } from './options.ts';
import type { Job, Session } from './session.ts';
import { excerpt, printable, table } from './terminal.ts';

type TrainOptions = InputOf<Api['runs']['train']> & { resume?: string };

const SHOWN_METRICS = 12;

function describeEnd({ run, status, steps, best, startingLoss, stoppedEarly, seconds = 0 }: RunReport): string {
  if (status !== 'completed')
    return `Stopped after ${counted(steps, 'step')}. To go on: whetstone train --resume ${run}`;
  return [
    `Trained ${counted(steps, 'step')} in ${formatDuration(seconds)}${stoppedEarly ? ', ending early because validation stopped improving' : ''}.`,
    ...(best
      ? [
          `Validation loss went from ${startingLoss?.toFixed(4) ?? '?'} to ${best.loss.toFixed(4)}, at step ${best.step}, which is the one kept.`,
        ]
      : []),
    `Try it: whetstone chat --model ${run}`,
  ].join('\n');
}

function describeRun(report: RunReport): string {
  const { run, status, error, base, recipe, steps, totalSteps, checkpoints, resultStep, estimate, metrics } = report;
  const cost = (seconds?: number, bytes?: number) =>
    seconds && bytes && `${formatDuration(seconds)}, ${formatBytes(bytes)}`;
  const facts = Object.entries({
    run,
    status: error ? `${status}: ${error}` : status,
    model: report.parent ? `${base.name}, continuing ${report.parent}` : base.name,
    data: recipe.data,
    settings: `${recipe.method}, rank ${recipe.rank}, alpha ${recipe.alpha}, batch ${recipe.batch}, lr ${recipe.lr}, thinking ${recipe.thinking ?? 'off'}`,
    device: report.device,
    steps: `${steps} of ${totalSteps ?? '?'}`,
    estimated: cost(estimate?.seconds, estimate?.memoryBytes),
    taken: cost(report.seconds, report.peakMemoryBytes),
    checkpoints: checkpoints.map((step) => (step === resultStep ? `${step} (used)` : step)).join(', '),
    folder: report.folder,
  }).flatMap(([name, value]) => (value ? [[name, value]] : []));
  const every = Math.ceil(metrics.length / SHOWN_METRICS);
  const validated = metrics.filter(({ validationLoss }) => validationLoss !== undefined);
  const shown = validated.length > 2 ? validated : metrics.filter(({ step }) => step % every === 0 || step === steps);
  const history = shown.map(({ step, loss, validationLoss }) => [
    String(step),
    loss.toFixed(4),
    validationLoss?.toFixed(4) ?? '',
  ]);
  const sections = [
    table(facts),
    report.notices.join('\n'),
    history.length ? table([['STEP', 'LOSS', 'VALIDATION'], ...history]) : '',
  ];
  return printable(sections.filter(Boolean).join('\n\n'));
}

function describeRuns(runs: readonly RunSummary[]): string {
  if (runs.length === 0) return 'There are no runs yet. Start one with "whetstone train".';
  const rows = runs.map(({ run, status, created, model = '', data, error = '' }) => [
    run,
    status,
    created ? new Date(created).toLocaleString(undefined, { dateStyle: 'short', timeStyle: 'short' }) : '',
    model,
    excerpt(data?.replace(/.*[/\\]/, '') ?? error, 60),
  ]);
  return table([['RUN', 'STATUS', 'STARTED', 'MODEL', 'DATA'], ...rows]);
}

async function trainingJob(
  { api }: Session,
  file: string | undefined,
  { resume, ...options }: TrainOptions,
): Promise<Job<RunReport>> {
  if (resume === undefined) {
    const recipe = { model: CATALOGUE.default, ...(file && (await readRecipeFile(file))) };
    // A length given here replaces the recipe's, in whichever unit that was.
    if (options.epochs !== undefined) delete recipe.steps;
    return (call) => api.runs.train({ ...recipe, ...options }, call);
  }
  const { device, memoryLimit, ...others } = options;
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

/** Once the run exists, Ctrl-C has it save before it stops. */
export function followTraining(session: Session, job: Job<RunReport>): Promise<RunReport> {
  const stop = (): void => {
    session.display.say('Saving and stopping…');
    void session.service.close();
  };
  return session.follow(job, (event) => {
    if (event.kind !== 'run') return;
    if (session.interrupted.aborted) stop();
    else session.interrupted.addEventListener('abort', stop);
  });
}

export const trainCommands: Commands = (program, session) => {
  const { api } = session;
  const train = program
    .command('train')
    .description('fine-tune a model with LoRA')
    .argument('[recipe]', 'a YAML file of these options, without their dashes')
    .option('--model <model>', `${MODEL_HELP} (default ${CATALOGUE.default})`)
    .option('--data <file>', 'JSONL or CSV; for cpt also a text file')
    .option('--method <method>', 'sft (replies only; the default) or cpt (plain text)')
    .option('--epochs <number>', 'passes over the data (default 2)', number)
    .option('--steps <count>', 'updates, instead of --epochs', number)
    .option('--batch <rows>', 'rows an update; any size fits, by accumulation (default 8)', number)
    .option('--lr <rate>', 'the highest learning rate (default 2e-4)', number)
    .option('--schedule <shape>', 'linear (the default), cosine or constant')
    .option('--warmup <fraction>', 'share of the steps over which the rate rises (default 0.03)', number)
    .option('--weight-decay <number>', 'default 0', number)
    .option('--clip <norm>', 'the largest gradient norm; 0 for no limit (default 1)', number)
    .option('--rank <count>', "the adapter's rank (default 16)", number)
    .option('--alpha <number>', "the adapter's scale (default twice the rank)", number)
    .option(
      '--max-length <tokens>',
      "cuts longer rows (default: the model's context; windows of 1024 for text)",
      number,
    )
    .option('--validation <fraction>', 'share held out (default 0.1, at most 200 rows; none below 50 rows)', number)
    .option('--validate-every <steps>', 'default: ten times a run', number)
    .option('--patience <count>', 'validations without a gain that end the run; 0 never ends it (default 4)', number)
    .option('--checkpoint-every <steps>', 'keeps the adapter at these steps too, as RUN@STEP', number)
    .option('--seed <number>', 'default 0', number)
    .option('--memory-limit <gigabytes>', 'plans for no more than this (default: what is free)', number)
    .option('--resume <run>', 'continues a run exactly where it was saved');
  withOptions(train, withColumns, withHabits, withDevice).action(
    async (file: string | undefined, options: TrainOptions) => {
      const { metrics, ...report } = await followTraining(session, await trainingJob(session, file, options));
      session.print({ ...report, loss: metrics.at(-1)?.loss }, () => describeEnd({ ...report, metrics }));
    },
  );
  examples(
    train,
    'train --model qwen3-0.6b --data tickets.csv',
    'train --data notes.txt --method cpt',
    'train recipe.yaml --lr 1e-4',
    'train --resume RUN',
  );

  const runs = program.command('runs').description('list, show and stop training runs');
  examples(runs, 'runs list', 'runs show RUN');
  const list = runs
    .command('list')
    .description('list the runs, the newest first')
    .action(async () => {
      const result = await api.runs.list();
      session.print(result, () => describeRuns(result.runs));
    });
  examples(list, 'runs list --json');
  const show = runs
    .command('show')
    .description("show a run's settings, checkpoints and losses")
    .argument('<run>')
    .action(async (run: string) => {
      const report = await api.runs.show({ run });
      session.print(report, () => describeRun(report));
    });
  examples(show, 'runs show RUN --json');
  const stop = runs
    .command('stop')
    .description('ask a run in another terminal or in the window to save and stop')
    .argument('<run>')
    .action(async (run: string) => {
      const result = await api.runs.stop({ run });
      session.print({ run, ...result }, () =>
        result.wasRunning ? `${run} is saving and stopping.` : `${run} is not running.`,
      );
    });
  examples(stop, 'runs stop RUN');
};
