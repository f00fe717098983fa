import type { SynthMethod } from '../request.ts';
import type { Method } from '../studio.ts';

export const METHODS: Record<SynthMethod, () => Promise<Method>> = {
  simple: async () => (await import('./simple.ts')).simple,
  graph: async () => (await import('./graph.ts')).graph,
  fog: async () => (await import('./fog.ts')).fog,
  'easy-to-hard': async () => (await import('./easy-to-hard.ts')).easyToHard,
  crawl: async () => (await import('./crawl.ts')).crawl,
  tables: async () => (await import('./tables.ts')).tables,
  mase: async () => (await import('./mase.ts')).mase,
  actions: async () => (await import('./actions.ts')).actions,
};
