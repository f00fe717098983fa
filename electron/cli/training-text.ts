// How a run, a series or a plan ended, for people.
import type { RunPlan, RunReport } from '../api/contract.ts';
import { counted, formatDuration } from '../api/helpers.ts';
import { describeGroups } from './rollout-text.ts';
import { table } from './terminal.ts';

function describeBest({ best, startingLoss, startingScore }: RunReport): string | undefined {
  if (!best) return undefined;
  const [measure, from, to] =
    best.score === undefined ? ['loss', startingLoss, best.loss] : ['score', startingScore, best.score];
  return `Validation ${measure} went from ${from?.toFixed(4) ?? '?'} to ${to?.toFixed(4) ?? '?'}, at step ${best.step}, which is the one kept.`;
}

/** An agent has learnt its own loop, and nothing about chatting. */
const commandFor = ({ run, recipe: { agent } }: RunReport): string =>
  agent
    ? `ask "QUESTION" FILES --model ${run} --mode ${agent === 'memory' ? 'memory' : 'research'}`
    : `chat --model ${run}`;

export function describeEnd(report: RunReport): string {
  const { run, status, steps, stoppedEarly, duplicateOf, changes, seconds = 0 } = report;
  if (status !== 'completed')
    return `Stopped after ${counted(steps, 'step')}. To go on: whetstone train --resume ${run}`;
  return [
    `Trained ${counted(steps, 'step')} in ${formatDuration(seconds)}${stoppedEarly ? ', ending early because validation stopped improving' : ''}.`,
    describeBest(report),
    `Try it: whetstone ${commandFor(report)}`,
    duplicateOf &&
      !changes?.reward &&
      `Against its original: whetstone runs compare ${duplicateOf.replace(/@\d+$/, '')} ${run}`,
  ]
    .filter(Boolean)
    .join('\n');
}

export function describeSeries(members: readonly RunReport[]): string {
  const figureOf = ({ status, best }: RunReport) => (status === 'completed' ? (best?.score ?? best?.loss) : undefined);
  const rows = members.map((member) => [
    String(member.recipe.seed),
    member.run,
    member.status === 'completed'
      ? (figureOf(member)?.toFixed(4) ?? '')
      : `to go on: whetstone train --resume ${member.run}`,
  ]);
  const figures = members.flatMap((member) => figureOf(member) ?? []);
  const [mean, low, high] = [
    figures.reduce((a, b) => a + b, 0) / figures.length,
    Math.min(...figures),
    Math.max(...figures),
  ];
  const range =
    figures.length > 1 ? `\nThe mean is ${mean.toFixed(4)}, from ${low.toFixed(4)} to ${high.toFixed(4)}.` : '';
  return table([['SEED', 'RUN', 'BEST VALIDATION'], ...rows]) + range;
}

export function describePlan({ signal }: RunPlan): string {
  const offer = signal?.sftSteps && `A warm-up teaches the form of the answers: add --sft-steps ${signal.sftSteps}.`;
  const verdict = signal && [describeGroups(signal.groups, { trained: false }), '', signal.message, offer];
  return [...(verdict ?? []), 'Nothing was trained.'].filter((line) => typeof line === 'string').join('\n');
}
