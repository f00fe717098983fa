// The two requests that take bare texts: plain completions and embeddings.
import { z } from 'zod';
import type { Completion } from '../../lab/serving/completion.ts';
import { Refusal } from '../../lab/serving/refusal.ts';
import { Common, Generation, generationOf, only, tokenCount } from './parameters.ts';

/** OpenAI's, for this route alone. */
const DEFAULT_TOKENS = 16;
const MOST_REPLIES = 64;
const MOST_TEXTS = 2048;

const text = z.string().min(1);
const Tokens = z.array(z.number().int().min(0)).min(1);

export const PlainRequest = z.strictObject({
  ...Generation.shape,
  prompt: z.union([
    text.transform((one) => [one]),
    z.array(text).min(1),
    Tokens.transform((one) => [one]),
    z.array(Tokens),
  ]),
  echo: z.boolean().default(false),
  best_of: only(1),
  suffix: only(''),
});

export function plainCompletion(request: z.infer<typeof PlainRequest>): Completion {
  const { prompt: prompts, echo, n, max_tokens: maxTokens = DEFAULT_TOKENS } = request;
  if (prompts.length === 0) throw new Refusal('prompt', 'prompt must not be empty.');
  if (prompts.length * n > MOST_REPLIES)
    throw new Refusal('prompt', `The prompts times n make over ${MOST_REPLIES} replies; send several requests.`);
  return { ...generationOf(request), maxTokens, input: { prompts, echo } };
}

export const EmbeddingRequest = z.strictObject({
  ...Common.shape,
  // LangChain sends the token ids of OpenAI's own models, which would be embedded as nonsense.
  input: z
    .unknown()
    .refine((input) => typeof [input].flat(2)[0] !== 'number', 'it holds token ids; send text')
    .pipe(z.union([text.transform((one) => [one]), z.array(text).min(1).max(MOST_TEXTS)])),
  encoding_format: z.enum(['float', 'base64']).default('float'),
  dimensions: tokenCount.optional(),
});
