import { z } from 'zod';
import type { JobContext } from '../jobs/events.ts';
import type { Conversation } from './messages.ts';

export const Sampling = z.object({
  temperature: z.number().min(0).max(5).optional(),
  maxNewTokens: z
    .number()
    .int()
    .min(1)
    .max(2 ** 20)
    .optional(),
  /** Tokens of reasoning, after which it is closed and the answer begins. */
  thinkingBudget: z.number().int().min(0).optional(),
  seed: z
    .number()
    .int()
    .min(0)
    .max(2 ** 31)
    .optional(),
});
export type Sampling = z.infer<typeof Sampling>;

const DEFAULT_NEW_TOKENS = { plain: 512, thinking: 4096 };

export const newTokensOf = ({ maxNewTokens }: Sampling, thinks: boolean): number =>
  maxNewTokens ?? DEFAULT_NEW_TOKENS[thinks ? 'thinking' : 'plain'];

/** Qwen3's recommendation; greedy reasoning tends to loop. */
export const THINKING_SAMPLING = { temperature: 0.6, topP: 0.95, topK: 20 };

/** Enough new tokens for a reply like the longest of these, with some words around it. */
export const replyLimit = (references: readonly string[]): number =>
  24 + Math.ceil(references.reduce((most, text) => Math.max(most, Buffer.byteLength(text)), 0) / 2);

/** The model cannot read so much. It may still answer other prompts. */
export class PromptTooLong extends Error {}

export interface Reply {
  /** What follows the reasoning. */
  readonly text: string;
  readonly reasoning?: string;
  /** Whether it met the limit on tokens before its end. */
  readonly cutOff: boolean;
  readonly tokens: number;
  /** Of a step, where they are known: its tokens as they were sampled, but for one that ends the reply. */
  readonly ids?: readonly number[];
}

/** Part of a reply that is written in steps. */
export interface Stretch extends Pick<Reply, 'text' | 'ids'> {
  /** Put there by code, as a tool's result is. The model reads it, and is never trained to write it. */
  readonly given?: boolean;
}

/** Asks for the next step of such a reply. Its text comes back as it was written, with any reasoning in it. */
export interface StepOptions {
  readonly soFar: readonly Stretch[];
  /** The step ends once it holds one of these. */
  readonly stops: readonly string[];
  /** In GBNF. A policy in training is not held to it, nor is a server that knows none. */
  readonly grammar?: string;
}

export const hasStopped = (text: string, step: StepOptions | undefined): boolean =>
  step?.stops.some((stop) => text.includes(stop)) ?? false;

export interface ReplyOptions extends Sampling {
  readonly signal?: AbortSignal;
  readonly step?: StepOptions;
  /** The JSON Schema of an object. llama.cpp holds the reply to it, and a server is asked to. */
  readonly schema?: object;
  /** How much of the prompt is read. */
  readonly onRead?: (done: number, total: number) => void;
  readonly onText?: (part: 'reasoning' | 'answer', text: string) => void;
}

export const streamingTo = ({ signal, report }: JobContext): ReplyOptions => ({
  signal,
  onText: (part, text) => report({ kind: 'text', part, text }),
});

/** All that scoring, judges and agents know of a model. */
export interface LanguageModel {
  readonly thinks: boolean;
  reply(conversation: Conversation, options: ReplyOptions): Promise<Reply>;
  /** Of a prompt, with its reply so far. A server cannot tell. */
  countTokens?(conversation: Conversation, soFar: readonly Stretch[]): number;
}
