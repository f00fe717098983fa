// What the requests have in common, and how a fault in one is named.
import { z } from 'zod';
import type { Completion } from '../../lab/serving/completion.ts';
import { Refusal } from '../../lab/serving/refusal.ts';
import { describeIssues, likeliestFault } from '../../lab/settings.ts';

export const MOST_CHOICES = 16;

/** A parameter that is not supported, but for the value that asks for nothing. */
export const only = (idle: unknown) =>
  z
    .unknown()
    .refine((value) => value === null || JSON.stringify(value) === JSON.stringify(idle), { params: { idle } })
    .optional();

export const Common = z.object({
  model: z.string().min(1).optional(),
  /** Labels a request for OpenAI's own records, and changes no reply. */
  user: z.string().optional(),
});

const stop = z.string().max(1000);
const repetition = z.number().positive().max(10).optional();
const penalty = z.number().min(-2).max(2);
export const tokenCount = z.number().int().min(1);

export const Generation = Common.extend({
  stream: z.boolean().optional(),
  stream_options: z
    .strictObject({
      include_usage: z.boolean().nullish(),
      include_obfuscation: only(false),
      continuous_usage_stats: only(false),
    })
    .optional(),
  n: z.number().int().min(1).max(MOST_CHOICES).default(1),
  // That is llama-server's way to set no limit.
  max_tokens: z.preprocess((count) => (count === -1 ? undefined : count), tokenCount.optional()),
  stop: z.union([stop.transform((one) => [one]), z.array(stop).max(16)]).default([]),
  temperature: z.number().min(0).max(2).optional(),
  top_p: z.number().min(0).max(1).optional(),
  seed: z.number().refine(Number.isInteger, 'it must be a whole number').optional(),
  presence_penalty: penalty.optional(),
  frequency_penalty: penalty.optional(),
  logit_bias: z
    .record(z.string(), z.number().min(-100).max(100))
    .refine((bias) => Object.keys(bias).every((key) => /^\d{1,9}$/.test(key)), 'its keys must be token ids')
    .optional(),
  // Not OpenAI's, but every local server's.
  top_k: z.number().int().min(-1).max(1e6).optional(),
  min_p: z.number().min(0).max(1).optional(),
  repeat_penalty: repetition,
  repetition_penalty: repetition,
  cache_prompt: only(true),
});
export type Generation = z.infer<typeof Generation>;

export const generationOf = (request: Generation): Omit<Completion, 'input'> => ({
  choices: request.n,
  maxTokens: request.max_tokens,
  stops: request.stop.filter(Boolean),
  draw: {
    temperature: request.temperature,
    topP: request.top_p,
    topK: request.top_k && Math.max(0, request.top_k),
    minP: request.min_p,
    seed: request.seed,
    presencePenalty: request.presence_penalty,
    frequencyPenalty: request.frequency_penalty,
    repeatPenalty: request.repeat_penalty ?? request.repetition_penalty,
    bias: Object.entries(request.logit_bias ?? {}).map(([token, logit]) => [Number(token), logit]),
  },
});

const paramOf = (path: readonly PropertyKey[]): string =>
  path
    .map((step, index) => (typeof step === 'number' ? `[${step}]` : `${index ? '.' : ''}${String(step)}`))
    .join('')
    .slice(0, 200);

const Body = z.record(z.string(), z.unknown());

/** A null counts as left out, as it does for OpenAI. */
export function parseRequest<T>(schema: z.ZodType<T>, body: unknown): T {
  const entries = Body.safeParse(body).data;
  if (!entries) throw new Refusal(null, 'The body must be a JSON object of parameters.');
  const given = Object.fromEntries(Object.entries(entries).filter(([, value]) => value !== null));
  const parsed = schema.safeParse(given);
  if (parsed.success) return parsed.data;
  const issue = likeliestFault(parsed.error.issues[0] as z.core.$ZodIssue);
  const param = paramOf([...issue.path, ...(issue.code === 'unrecognized_keys' ? issue.keys.slice(0, 1) : [])]);
  if (issue.code === 'unrecognized_keys' || (issue.code === 'custom' && issue.params)) {
    const idle = issue.code === 'custom' ? JSON.stringify(issue.params?.idle) : undefined;
    const message = `${param} is not supported; leave it out${idle && idle !== 'null' ? `, or give ${idle}` : ''}.`;
    throw new Refusal(param, message, 'unsupported_parameter');
  }
  const value = issue.path.reduce<unknown>((outer, step) => Reflect.get(Object(outer) as object, step), given);
  const message = describeIssues([{ ...issue, path: [param] }], { [param]: value }, (name) => name);
  throw new Refusal(param, message, value === undefined ? 'missing_required_parameter' : 'invalid_value');
}
