import { sum } from '../../../../native/numbers.ts';
import { mean } from '../../evaluation/statistics.ts';
import { isFlatGroup, type GradedGroup } from './grading.ts';

function meansByName(values: readonly (readonly [string, number])[]): Record<string, number> | undefined {
  const byName = new Map<string, number[]>();
  for (const [name, value] of values) byName.set(name, (byName.get(name) ?? []).concat(value));
  return values.length > 0 ? Object.fromEntries([...byName].map(([name, all]) => [name, mean(all)])) : undefined;
}

/** Over all that was sampled, so that dynamic sampling does not flatter them. */
export function measuresOf(groups: readonly GradedGroup[]) {
  const replies = groups.flatMap((group) => group.replies);
  const byTask = groups.flatMap(({ question: { task }, replies: own }) =>
    task === undefined ? [] : [[task, mean(own.map(({ reward }) => reward))] as const],
  );
  return {
    tokens: sum(replies.flatMap(({ trajectory }) => trajectory.map(({ tokens }) => tokens.length))),
    reward: mean(replies.map(({ reward }) => reward)),
    taskRewards: meansByName(byTask),
    componentRewards: meansByName(replies.flatMap(({ components }) => Object.entries(components))),
    replyLength: mean(replies.map(({ length }) => length)),
    flatShare: mean(groups.map((group) => Number(isFlatGroup(group)))),
    cutOffShare: mean(replies.map(({ cutOff }) => Number(cutOff))),
    gatedShare: mean(replies.map(({ fate }) => Number(fate === 'gated'))),
    carriedPrompts: groups.filter(({ carried }) => carried).length,
    rewardFailures: replies.filter(({ failure }) => failure !== undefined).length,
  };
}
