// Which route takes a model to a length on a machine, or why none does.
import { blockLength } from '../../../native/ggml/tensor-types.ts';
import { MOST_KEYS } from '../../../native/window/lines.ts';
import { formatBytes } from '../wording.ts';
import { readingWork, windowBytes, withSpare } from './costs.ts';
import { CacheType, isNative, type Route, type WindowOptions, type WindowPlan } from './route.ts';
import type { Traits } from './traits.ts';

export interface Circumstances {
  readonly name: string;
  readonly traits: Traits;
  /** Tokens a second on a short text, in llama.cpp and in our own engine. */
  readonly rates: Readonly<Record<'reading' | 'readingNatively', number>>;
  readonly onGpu: boolean;
  readonly budgetBytes: number;
}

/** How many times its trained length Qwen has shown each to carry a model. */
const REACH = { none: 1, yarn: 4, dca: 32 };
/** The factor rises in steps, so that questions of different lengths share a saved state. */
const YARN_STEP = 0.25;
const MOST_ELEMENTS = 2 ** 31;
export const LONGEST_WINDOW = MOST_KEYS - (withSpare(MOST_KEYS) - MOST_KEYS);

/** The least that must be left of the context for an answer. */
export const ANSWER_ROOM = 128;
const LONGEST_PLANNED_REPLY = 32_768;

export const readingRate = (route: Route): keyof Circumstances['rates'] =>
  isNative(route) ? 'readingNatively' : 'reading';

const tokensText = (tokens: number): string => `${Math.round(tokens).toLocaleString('en')} tokens`;

/** Best first. Qwen advises YaRN for those of its models that have no dual chunk settings. */
function extensionsOf({ architecture, dualChunk, isStretched, runsNatively }: Traits): Route['extend'][] {
  const [yarn, dca] = [isStretched ? [] : (['yarn'] as const), runsNatively ? (['dca'] as const) : []];
  return architecture.startsWith('qwen') && !dualChunk ? ['none', ...yarn, ...dca] : ['none', ...dca, ...yarn];
}

export const reachOf = (traits: Traits): number =>
  Math.min(LONGEST_WINDOW, traits.trainedLength * Math.max(...extensionsOf(traits).map((extend) => REACH[extend])));

function obstacleTo(route: Route, { name, traits }: Circumstances): string | undefined {
  const { keyHeads, headSize } = traits;
  if (isNative(route) && !traits.runsNatively) {
    const option = route.extend === 'dca' ? '--extend dca' : '--sparse';
    return `${name} is not a dense Qwen2, Qwen3 or Llama, which ${option} needs; leave that out.`;
  }
  if (route.extend === 'yarn' && traits.isStretched)
    return `The file of ${name} stretches its positions already; leave out --extend yarn.`;
  if (route.kvType !== 'f16' && headSize % blockLength(route.kvType) !== 0)
    return `The heads of ${name} are ${headSize} wide, which a quantised cache cannot hold; use --kv-type f16.`;
  if (!isNative(route) && withSpare(route.capacity) * keyHeads * headSize >= MOST_ELEMENTS)
    return `At that length one layer's cache of ${name} is larger than llama.cpp can index; ${OTHERWISE}`;
  return undefined;
}

const OTHERWISE = 'read the text in parts, with sweep or memory.';

function warningOf({ capacity, extend, kvType }: Route, { name, traits }: Circumstances): string | undefined {
  const trained = `${name} was trained to ${tokensText(traits.trainedLength)}`;
  const isMeant = extend === 'dca' ? traits.dualChunk : extend === 'yarn' && traits.architecture.startsWith('qwen');
  if (capacity > REACH[extend] * traits.trainedLength)
    return `${trained}, and by this route will likely write nonsense.`;
  if (capacity > (isMeant ? REACH.yarn : 1) * traits.trainedLength)
    return `${trained}, and may miss things past that; a long-context test shows how much.`;
  return kvType === 'q4_0' ? 'A Q4_0 cache costs accuracy; a long-context test shows how much.' : undefined;
}

export function planWindow(circumstances: Circumstances, options: WindowOptions, tokens: number): WindowPlan {
  const { name, traits, rates, onGpu, budgetBytes } = circumstances;
  const { extend: wish = 'auto', kvType = 'auto' } = options;
  const [capacity, trained] = [Math.ceil(tokens), traits.trainedLength];
  const refuse = (refusal: string): WindowPlan => ({ tokens: capacity, refusal });
  const chosen = wish === 'auto' ? extensionsOf(traits).find((one) => capacity <= REACH[one] * trained) : wish;
  if (!chosen || capacity > LONGEST_WINDOW) {
    const most = tokensText(chosen ? LONGEST_WINDOW : reachOf(traits));
    return refuse(`${name} reaches ${most} at most, and ${tokensText(capacity)} are needed; ${OTHERWISE}`);
  }
  // YaRN alters short texts too, for nothing.
  const extend = chosen === 'yarn' && capacity <= trained ? 'none' : chosen;
  const routes = (kvType === 'auto' ? CacheType.options : [kvType]).map((type): Route => {
    const yarn = extend === 'yarn' && { yarnFactor: YARN_STEP * Math.ceil(capacity / trained / YARN_STEP) };
    const sparse = options.sparse ?? extend === 'dca';
    return { capacity, extend, ...yarn, sparse, kvType: type };
  });
  let refusal: string | undefined;
  for (const route of routes) {
    const [obstacle, bytes] = [obstacleTo(route, circumstances), windowBytes(traits, route, onGpu)];
    if (obstacle) return refuse(refusal ?? obstacle);
    if (bytes <= budgetBytes) {
      const seconds = readingWork(traits, route, capacity) / rates[readingRate(route)];
      return { tokens: capacity, route, bytes, seconds, warning: warningOf(route, circumstances) };
    }
    const cache = `with ${route.kvType === 'f16' ? 'an' : 'a'} ${route.kvType.toUpperCase()} cache`;
    const smaller = kvType === 'auto' || kvType === 'q4_0' ? '' : 'leave out --kv-type, or ';
    refusal = `Holding ${tokensText(capacity)} takes ${formatBytes(bytes)} of memory ${cache}, and ${formatBytes(budgetBytes)} may be used; ${smaller}${OTHERWISE}`;
  }
  return refuse(refusal ?? '');
}

/** A prompt and its reply. The reply is cut short sooner than a short prompt's positions are altered for it. */
export function planReply(plan: (tokens: number) => WindowPlan, trained: number, prompt: number, reply: number) {
  const least = prompt + Math.min(reply, ANSWER_ROOM);
  const roomy = plan(
    least <= trained ? Math.min(trained, prompt + reply) : prompt + Math.min(reply, LONGEST_PLANNED_REPLY),
  );
  return 'refusal' in roomy ? plan(least) : roomy;
}
