import type { Recipe, RunDetails, StrategyName } from '../../electron/api/contract.ts';
import { usableTools } from '../documents/research/options.ts';
import type { Draft } from '../wizard/settings.ts';

export const researches = (agent: Recipe['agent']): agent is StrategyName => agent !== undefined && agent !== 'memory';

/** Continues a researcher by reward. Training never uses the web, and another seed plants other facts. */
export function byReward({ run, name, recipe }: Pick<RunDetails, 'run' | 'name' | 'recipe'>, library: string): Draft {
  const { agent, tools, maxSteps, device, seed } = recipe;
  return {
    ...{ name: `${name.replace(/, by reward$/, '').slice(0, 180)}, by reward`, model: run, method: 'grpo', library },
    ...{ agent, tools: usableTools(tools, false), maxSteps, device },
    seed: (seed + 1) % 2 ** 31,
  };
}
