import { openScorer } from '../../../../electron/lab/rewards/scorer.ts';
import { settleReward } from '../../../../electron/lab/rewards/settle.ts';
import { Reward } from '../../../../electron/lab/rewards/spec.ts';
import { recordingContext, scratchFolder } from '../../../support/scratch.ts';

const workspace = { root: scratchFolder() };

export const attempt = (text, reference = '', more = {}) => ({
  ...{ line: 1, question: '', tokens: 5, cutOff: false },
  ...{ text, reference, ...more },
});

export const settled = (reward, judge?) =>
  settleReward(workspace, { reward: Reward.parse(reward), judge }, recordingContext());

/** Through JSON, as on the way to a worker. */
export const scorerOf = async (reward, judge?) =>
  openScorer(JSON.parse(JSON.stringify(await settled(reward, judge))), { useGpu: false }, recordingContext());

export const scored = async (reward, text, reference?, more?) =>
  (await scorerOf(reward)).score(attempt(text, reference, more));

export const rewarded = async (reward, text, reference?, more?) => (await scored(reward, text, reference, more)).reward;
