import type { StrategyName } from '../settings.ts';
import { chain } from './chain.ts';
import { iterative } from './iterative.ts';
import { research } from './research.ts';
import { resum, truncate } from './resum.ts';
import type { Strategy } from './strategy.ts';

export const STRATEGIES: Readonly<Record<StrategyName, Strategy>> = { research, iterative, resum, truncate, chain };
