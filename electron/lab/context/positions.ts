// The keys of a model's file that an adapter and a route replace, which both engines then read as the file's own.
import type { Weights } from '../../../native/ggml/gguf-reader.ts';
import type { GgufMetadata } from '../../../native/ggml/gguf-writer.ts';
import { architectureOf } from '../../../native/model/config.ts';
import { retunedSettings, type RetunedRope } from '../../../native/model/retuned-rope.ts';
import type { Route } from './route.ts';
import { retuned, traitsOf } from './traits.ts';

export function positionSettings(weights: Weights, rope: RetunedRope | undefined, route?: Route): GgufMetadata {
  const settings = retunedSettings(weights, rope);
  if (!route?.yarnFactor) return settings;
  const scaling = `${architectureOf(weights)}.rope.scaling`;
  return {
    ...settings,
    [`${scaling}.type`]: 'yarn',
    [`${scaling}.factor`]: { float: route.yarnFactor },
    [`${scaling}.original_context_length`]: retuned(traitsOf(weights), rope).trainedLength,
  };
}

/** node-llama-cpp nests keys, and sends a whole number as an integer, which llama.cpp ignores where it wants a float. */
export function asOverrides(settings: GgufMetadata): object {
  const root: Record<string, unknown> = {};
  for (const [key, value] of Object.entries(settings)) {
    const [name = '', ...parents] = key.split('.').reverse();
    const parent = parents.reduceRight((node, part) => (node[part] ??= {}) as Record<string, unknown>, root);
    parent[name] = typeof value === 'object' && 'float' in value ? value.float * (1 + 1e-12) : value;
  }
  return root;
}
