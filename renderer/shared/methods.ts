import type { Recipe } from '../../electron/api/contract.ts';

export const learnsFromReward = (method: Recipe['method'] | undefined): boolean =>
  method !== undefined && method !== 'sft' && method !== 'cpt';
