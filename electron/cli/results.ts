// Scores and findings, for people.
import type { Difference, Estimate, RunDetails, RunResult } from '../api/contract.ts';
import { excerpt, printable, table } from './terminal.ts';

const percent = (share: number): string => `${Math.round(100 * share)}%`;

export const describeEstimate = ({ value, low, high }: Estimate, write = percent): string =>
  `${write(value)} (${write(low)} to ${write(high)})`;

export const describeDifference = ({ verdict, betterRows, worseRows }: Difference): string =>
  `${verdict === 'unclear' ? 'no clear difference' : verdict} (+${betterRows}, -${worseRows} rows)`;

export const describeFindings = ({ findings }: RunDetails): string =>
  findings.map(({ title, evidence, remedy }) => `${title}. ${evidence} ${remedy}`).join('\n');

export function describeResult({ headline, detail, measure, scores, parts, guessing, cutOff }: RunResult): string {
  const write = measure === 'loss' || measure === 'reward' ? (value: number) => value.toFixed(2) : percent;
  const rows = [
    { name: measure, ...scores },
    ...parts.map((part) => ({ ...part, name: `  ${excerpt(part.name, 30)}` })),
  ];
  return printable(
    [
      `${headline}. ${detail}\n`,
      table([
        ['WITH 95% RANGE', 'BASE', 'TUNED'],
        ...rows.map(({ name, base, tuned }) => [name, describeEstimate(base, write), describeEstimate(tuned, write)]),
        ['replies cut off', percent(cutOff.base), percent(cutOff.tuned)],
      ]),
      ...(guessing ? [`Always answering "${guessing.answer}" scores ${describeEstimate(guessing.score)}.`] : []),
    ].join('\n'),
  );
}
