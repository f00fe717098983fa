import type { ShownGroup } from '../api/contract.ts';
import { excerpt, table } from './terminal.ts';

/** Each group with its different replies, the best first. */
export function describeGroups(groups: readonly ShownGroup[], { trained }: { trained: boolean }): string {
  const describe = ({ line, question, reference, carried, replies }: ShownGroup): string => {
    const counts = new Map<string, { cells: string[]; count: number }>();
    for (const { reward, advantage, fate, text, cutOff, failure } of replies.toSorted((a, b) => b.reward - a.reward)) {
      const remark = failure === undefined ? (cutOff ? ' (cut off)' : '') : ` (${excerpt(failure, 80)})`;
      const outcome = trained ? [`advantage ${advantage.toFixed(2)}`, fate] : [];
      const cells = [`reward ${reward.toFixed(2)}`, ...outcome, excerpt(text, 60) + remark];
      counts.set(cells.join(), { cells, count: 1 + (counts.get(cells.join())?.count ?? 0) });
    }
    const heading = `Line ${line}${carried ? ' (carried)' : ''}: ${excerpt(question, 70)} → ${excerpt(reference, 30)}`;
    return `${heading}\n${table([...counts.values()].map(({ cells, count }) => [`  ${count}×`, ...cells]))}`;
  };
  return groups.map(describe).join('\n');
}
