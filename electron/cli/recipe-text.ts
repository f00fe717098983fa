// Recipes of several stages, for people.
import type {
  RecipeCheck,
  RecipeReport,
  RecipeSummary,
  StageOutline,
  StageReport,
  StageScore,
} from '../api/contract.ts';
import { formatDuration } from '../api/helpers.ts';
import { excerpt, printable, table } from './terminal.ts';

const kindOf = ({ kind, method, agent }: Pick<StageOutline, 'kind' | 'method' | 'agent'>): string =>
  [kind, method, agent].filter(Boolean).join(' ');

function describeScore({ score, interval, loss }: Partial<StageScore> = {}): string {
  const points = (value: number, digits = 0): string => (100 * value).toFixed(digits);
  if (typeof score !== 'number') return typeof loss === 'number' ? `loss ${loss.toFixed(3)}` : '';
  return points(score, 1) + (interval ? ` (${points(interval.low)} to ${points(interval.high)})` : '');
}

function describeStatus({ status, progress }: StageReport): string {
  if (!progress) return status;
  return progress.label + (progress.total === undefined ? '' : ` ${progress.done}/${progress.total}`);
}

function describeEnd({ recipe, status, error, model }: RecipeReport): string {
  const resume = `whetstone recipes resume ${recipe}`;
  if (status === 'completed') return `${recipe} is complete.${model ? ` Its model is ${model}.` : ''}`;
  if (status === 'running') return `${recipe} is running.`;
  return status === 'stopped' ? `${recipe} is stopped. To go on: ${resume}` : `${error} To try again: ${resume}`;
}

export function describeRecipe(report: RecipeReport): string {
  const { title, size, stages } = report;
  const ways = [...new Set(stages.flatMap(({ scores }) => scores.map(({ name }) => name)))];
  const rows = stages.map((stage) => [
    stage.name,
    kindOf(stage),
    describeStatus(stage),
    `${stage.rows ?? ''}${stage.heldOutRows ? ` + ${stage.heldOutRows}` : ''}`,
    stage.seconds === undefined ? '' : formatDuration(stage.seconds),
    ...ways.map((way) => describeScore(stage.scores.find(({ name }) => name === way))),
    stage.run ?? stage.set ?? stage.model ?? (stage.kind === 'export' ? (stage.path ?? '') : ''),
  ]);
  const skipped = stages.filter(({ status }) => status === 'skipped');
  return printable(
    [
      `${title}, at ${size} size\n`,
      `${table([['STAGE', 'KIND', 'STATUS', 'ROWS', 'TIME', ...ways.map((way) => way.toUpperCase()), 'MADE'], ...rows])}\n`,
      ...(ways.length > 0 ? ['Scores are mean rewards times 100, with their 95% range.'] : []),
      ...skipped.map(({ name, message }) => `"${name}" was skipped. ${message}`),
      describeEnd(report),
    ].join('\n'),
  );
}

export function describeCheck({ title, size, about, inputs, stages }: RecipeCheck): string {
  const written = (value: unknown): string => (typeof value === 'string' ? value : JSON.stringify(value));
  const values = inputs.map(({ name, value, about = '' }) => [
    name,
    value === null ? '' : excerpt(written(value), 40),
    about,
  ]);
  const steps = stages.map((stage) => [
    stage.name,
    kindOf(stage),
    stage.dependsOn.join(', '),
    stage.scores.map(({ name }) => name).join(', '),
  ]);
  return printable(
    [
      about,
      values.length > 0 && table([['INPUT', 'VALUE', ''], ...values]),
      table([['STAGE', 'KIND', 'FROM', 'SCORES'], ...steps]),
      `${title} is in order, at ${size} size.`,
    ]
      .filter(Boolean)
      .join('\n\n'),
  );
}

export function describeRecipes(builtIn: readonly RecipeCheck[], started: readonly RecipeSummary[]): string {
  const offers = builtIn.map(({ source, stages, about = '' }) => [source, String(stages.length), excerpt(about, 100)]);
  const rows = started.map(({ recipe, title, size = '', status, headline, model = '' }) => [
    recipe,
    title,
    size,
    status,
    headline,
    model,
  ]);
  return printable(
    [
      table([['BUILT IN', 'STAGES', ''], ...offers]),
      ...(rows.length > 0 ? [table([['STARTED', 'RECIPE', 'SIZE', 'STATUS', 'DONE', 'MODEL'], ...rows])] : []),
    ].join('\n\n'),
  );
}
