import type { RunComparison, RunReport, RunSummary } from '../api/contract.ts';
import { formatBytes, formatDuration, listed } from '../api/helpers.ts';
import { examples, number, type Commands } from './options.ts';
import { describeFindings, describeResult } from './results.ts';
import { describeGroups } from './rollout-text.ts';
import { excerpt, printable, table } from './terminal.ts';

const SHOWN_METRICS = 12;

function describeHistory({ metrics, steps }: RunReport): string {
  const every = Math.ceil(metrics.length / SHOWN_METRICS);
  const validated = metrics.filter((metric) => (metric.validationLoss ?? metric.validationScore) !== undefined);
  const shown = validated.length > 2 ? validated : metrics.filter(({ step }) => step % every === 0 || step === steps);
  const figures = (...values: (number | undefined)[]): string[] => values.map((value) => value?.toFixed(4) ?? '');
  if (shown.length === 0) return '';
  if (shown.every(({ phase }) => phase === undefined))
    return table([
      ['STEP', 'LOSS', 'VALIDATION'],
      ...shown.map((metric) => [String(metric.step), ...figures(metric.loss, metric.validationLoss)]),
    ]);
  return table([
    ['STEP', 'REWARD', 'VALIDATION', 'ENTROPY', 'FLAT', 'GATE'],
    ...shown.map(({ step, reward, validationScore, entropy, flatShare, gate = 'warm-up' }) => [
      String(step),
      ...figures(reward, validationScore, entropy, flatShare),
      gate,
    ]),
  ]);
}

function describeComparison({ sides, summary }: RunComparison): string {
  const rows = sides.flatMap(({ members }) =>
    members.map(({ run, seed, score }) => [run, String(seed), score.toFixed(3)]),
  );
  return `${table([['RUN', 'SEED', 'SCORE'], ...rows])}\n\n${summary}`;
}

function describeRun(report: RunReport): string {
  const { run, status, error, base, recipe, steps, totalSteps, checkpoints, resultStep, estimate } = report;
  const cost = (seconds?: number, bytes?: number) =>
    seconds && bytes && `${formatDuration(seconds)}, ${formatBytes(bytes)}`;
  const facts = Object.entries({
    run,
    name: report.name,
    status: error ? `${status}: ${error}` : status,
    model: report.parent ? `${base.name}, continuing ${report.parent}` : base.name,
    'duplicate of': report.duplicateOf,
    data: recipe.data,
    settings: `${recipe.method}${recipe.agent ? ` of the ${recipe.agent} agent` : ''}, rank ${recipe.rank}, alpha ${recipe.alpha}, batch ${recipe.batch}, lr ${recipe.lr}, thinking ${recipe.thinking ?? 'off'}`,
    reward: typeof recipe.reward === 'object' ? excerpt(JSON.stringify(recipe.reward), 100) : recipe.reward,
    'entropy band':
      recipe.entropyBand &&
      [
        String(recipe.entropyBand),
        ...(report.bandChanges ?? []).map(({ step, band }) => `${String(band)} from step ${step}`),
        ...(report.pendingBand ? [`${String(report.pendingBand)} from the next step`] : []),
      ].join('; '),
    stages:
      recipe.stages &&
      report.phases?.map(({ label, lastStep }) => `${label.toLowerCase()} until step ${lastStep}`).join('; '),
    'RoPE base': report.positions
      ?.map(({ fromStep, rope }) => `${rope.base} for ${rope.trainedLength} tokens from step ${fromStep}`)
      .join('; '),
    device: report.device,
    'cluster job': report.cluster && `${report.cluster.job}, on ${report.cluster.weights}`,
    steps: `${steps} of ${totalSteps ?? '?'}`,
    estimated: cost(estimate?.seconds, estimate?.memoryBytes),
    taken: cost(report.seconds, report.peakMemoryBytes),
    checkpoints: checkpoints.map((step) => (step === resultStep ? `${step} (used)` : step)).join(', '),
    folder: report.folder,
  }).flatMap(([name, value]) => (value ? [[name, value]] : []));
  const sections = [
    table(facts),
    report.cluster?.check?.message,
    report.notices.join('\n'),
    describeFindings(report),
    describeHistory(report),
  ];
  return printable(sections.filter(Boolean).join('\n\n'));
}

function describeRuns(runs: readonly RunSummary[]): string {
  if (runs.length === 0) return 'There are no runs yet. Start one with "whetstone train".';
  const rows = runs.map(({ run, name, status, created, model = '', data, error = '' }) => [
    run,
    excerpt(name, 30),
    status,
    created ? new Date(created).toLocaleString(undefined, { dateStyle: 'short', timeStyle: 'short' }) : '',
    model,
    excerpt(data?.replace(/.*[/\\]/, '') ?? error, 60),
  ]);
  return table([['RUN', 'NAME', 'STATUS', 'STARTED', 'MODEL', 'DATA'], ...rows]);
}

export const runCommands: Commands = (program, session) => {
  const { api } = session;
  const runs = program.command('runs').description('list, show, compare, stop, rename and delete training runs');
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
    .option('--csv', 'prints the metrics of every step instead')
    .action(async (run: string, { csv }: { csv?: true }) => {
      if (csv && !session.json) return void process.stdout.write(await api.runs.csv({ run }));
      const report = await api.runs.show({ run });
      session.print(report, () => describeRun(report));
    });
  examples(show, 'runs show RUN --json', 'runs show RUN --csv > metrics.csv');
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
  const finish = runs
    .command('finish')
    .description('stop a run and keep its best checkpoint so far as the result')
    .argument('<run>')
    .action(async (run: string) => {
      await api.runs.finish({ run }, { signal: session.interrupted });
      const { status, resultStep } = await api.runs.show({ run });
      session.print({ run, status, resultStep }, () =>
        resultStep === undefined
          ? `${run} is stopped, and had saved nothing yet.`
          : `${run} stands for step ${resultStep}.`,
      );
    });
  examples(finish, 'runs finish RUN');
  const result = runs
    .command('result')
    .description('compare a run that had a --goal with its base, on the rows that it held out')
    .argument('<run>')
    .action(async (run: string) => {
      const outcome = await session.follow((call) => api.runs.result({ run }, call));
      session.print(outcome, () => describeResult(outcome));
    });
  examples(result, 'runs result RUN');
  const compare = runs
    .command('compare')
    .description('compare two runs, each with all its seeds, on the rows that both held out')
    .argument('<first>')
    .argument('<second>')
    .action(async (first: string, second: string) => {
      const comparison = await api.runs.compare({ runs: [first, second] });
      session.print(comparison, () => describeComparison(comparison));
    });
  examples(compare, 'runs compare RUN DUPLICATE');
  const rollouts = runs
    .command('rollouts')
    .description("show a step's replies with their rewards, and what became of each")
    .argument('<run>')
    .option('--step <step>', 'default: the latest', number)
    .action(async (run: string, { step }: { step?: number }) => {
      const page = await api.runs.rollouts({ run, step });
      const { steps, rollouts: found } = page;
      if (!found)
        throw new Error(
          steps.length > 0
            ? `${run} has no rollouts of step ${step}; choose one of ${listed(steps, 20)}.`
            : `${run} has sampled no replies.`,
        );
      session.print(page, () => describeGroups(found.groups, { trained: true }));
    });
  examples(rollouts, 'runs rollouts RUN --step 20');
  const band = runs
    .command('band')
    .description("move a run's entropy band, from its next step on")
    .argument('<run>')
    .argument('<band>', 'LOW,HIGH, auto or off')
    .action(async (run: string, choice: string) => {
      await api.runs.band({ run, band: choice });
      session.print({ run, band: choice }, () => `${run} will use the band ${choice} from its next step on.`);
    });
  examples(band, 'runs band RUN 0.4,0.8');
  const rename = runs
    .command('rename')
    .description('give a run another name; its id stays')
    .argument('<run>')
    .argument('<name>')
    .action(async (run: string, name: string) => {
      await api.runs.rename({ run, name });
      session.print({ run, name: name.trim() }, () => `${run} is now called ${printable(name.trim())}.`);
    });
  examples(rename, 'runs rename RUN "Ticket sorter"');
  const remove = runs
    .command('delete')
    .description('delete a run with its checkpoints')
    .argument('<run>')
    .action(async (run: string) => {
      await api.runs.delete({ run });
      session.print({ deleted: run }, () => `Deleted ${run}.`);
    });
  examples(remove, 'runs delete RUN');
};
