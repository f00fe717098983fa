// How a model gets to a length: which engine reads, how positions are extended, and how the cache is stored.
import { z } from 'zod';

export const CacheType = z.enum(['f16', 'q8_0', 'q4_0']);
export type CacheType = z.infer<typeof CacheType>;

const Extension = z.enum(['none', 'yarn', 'dca']);

/** What a user may set. The planner decides the rest. */
export const WindowOptions = z.object({
  extend: z.enum(['auto', ...Extension.options]).optional(),
  sparse: z.boolean().optional(),
  kvType: z.enum(['auto', ...CacheType.options]).optional(),
});
export type WindowOptions = z.infer<typeof WindowOptions>;

export const Route = z.object({
  /** The most tokens that it holds, reply included. */
  capacity: z.number(),
  extend: Extension,
  /** Only with `yarn`. */
  yarnFactor: z.number().optional(),
  sparse: z.boolean(),
  kvType: CacheType,
});
export type Route = z.infer<typeof Route>;

/** llama.cpp has neither dual chunk attention nor sparse prefill. */
export const isNative = ({ extend, sparse }: Pick<Route, 'extend' | 'sparse'>): boolean => extend === 'dca' || sparse;

export function describeRoute({ extend, yarnFactor, sparse, kvType }: Route): string {
  const positions = { none: 'plain positions', yarn: `YaRN x${yarnFactor}`, dca: 'dual chunk attention' }[extend];
  return [positions, sparse && 'sparse prefill', `${kvType.toUpperCase()} cache`].filter(Boolean).join(', ');
}

const PLAIN: Route = { capacity: 0, extend: 'none', sparse: false, kvType: 'f16' };

/** Whether what one has read serves the other. */
export const readsAlike = (one = PLAIN, other = PLAIN): boolean => describeRoute(one) === describeRoute(other);

/** Doublings from 8,192 to 1,048,576. */
export const STANDARD_LENGTHS = Array.from({ length: 8 }, (_, doublings) => 8192 * 2 ** doublings);

export interface FittingWindow {
  readonly tokens: number;
  readonly route: Route;
  /** The worker's peak. */
  readonly bytes: number;
  /** To read that many tokens. */
  readonly seconds: number;
  /** Why the answers may be poor. */
  readonly warning?: string;
}

export type WindowPlan = FittingWindow | { readonly tokens: number; readonly refusal: string };
