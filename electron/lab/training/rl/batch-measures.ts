import { sum } from '../../../../native/numbers.ts';
import { mean, meansByName } from '../../evaluation/statistics.ts';
import { meanScore } from '../../evaluation/summary.ts';
import { isFlatGroup, type GradedGroup } from './grading.ts';

/** Over all that was sampled, so that dynamic sampling does not flatter them. */
export function measuresOf(groups: readonly GradedGroup[]) {
  const replies = groups.flatMap((group) => group.replies);
  const byTask = groups.flatMap(({ question: { task }, replies: own }) =>
    task === undefined ? [] : [[task, mean(own.map((reply) => reply.reward))] as const],
  );
  const { reward, components } = meanScore(replies);
  return {
    tokens: sum(replies.flatMap(({ trajectory }) => trajectory.map(({ tokens }) => tokens.length))),
    reward,
    taskRewards: byTask.length > 0 ? meansByName(byTask) : undefined,
    componentRewards: components,
    replyLength: mean(replies.map(({ length }) => length)),
    flatShare: mean(groups.map((group) => Number(isFlatGroup(group)))),
    cutOffShare: mean(replies.map(({ cutOff }) => Number(cutOff))),
    gatedShare: mean(replies.map(({ fate }) => Number(fate === 'gated'))),
    carriedPrompts: groups.filter(({ carried }) => carried).length,
    rewardFailures: replies.filter(({ failure }) => failure !== undefined).length,
  };
}
