// What is asked of a served model and what it gives back, in no protocol's words.
import type { Conversation } from '../chat/messages.ts';

/** What is left out is as in chat. */
export interface Draw {
  readonly temperature?: number;
  readonly topP?: number;
  readonly topK?: number;
  readonly minP?: number;
  readonly seed?: number;
  /** These three count the tokens of the reply, and not the prompt's. */
  readonly presencePenalty?: number;
  readonly frequencyPenalty?: number;
  readonly repeatPenalty?: number;
  /** Added to the logits of these tokens. */
  readonly bias?: readonly (readonly [token: number, logit: number])[];
}

/** What an answer may be. */
export interface AnswerForm {
  /** Whether it may, or must, call tools. */
  readonly calls: 'never' | 'may' | 'must';
  /** Whether its words are JSON. */
  readonly isJson: boolean;
  /** GBNF without a root: `json` for the words, `call` for one call after its name's opening quote, `more` for others. */
  readonly rules: string;
}

export const FREE_FORM: AnswerForm = { calls: 'never', isJson: false, rules: '' };

export interface ChatPrompt {
  readonly conversation: Conversation;
  readonly form: AnswerForm;
  /** Overrides the model's own mode. `param` is what the client called it. */
  readonly thinking?: { readonly on: boolean; readonly budget?: number; readonly param: string };
}

/** Each is continued as it is, with no template. */
export interface PlainPrompts {
  readonly prompts: readonly (string | readonly number[])[];
  readonly echo: boolean;
}

export interface Completion {
  readonly input: ChatPrompt | PlainPrompts;
  /** For each prompt. */
  readonly choices: number;
  /** Without one, a reply may fill the model's window. */
  readonly maxTokens?: number;
  readonly stops: readonly string[];
  readonly draw: Draw;
}

export type Finish = 'stop' | 'length' | 'tool_calls';

/** Of one choice, as it is written. `arguments` belong to the latest `call`. */
export type Piece =
  | { readonly part: 'reasoning' | 'content' | 'call' | 'arguments'; readonly text: string }
  | { readonly part: 'end'; readonly finish: Finish };

export interface Usage {
  readonly promptTokens: number;
  /** Of the prompt's, those that did not have to be read again. */
  readonly cachedTokens: number;
  readonly newTokens: number;
  readonly reasoningTokens: number;
}

export interface Embedding {
  readonly texts: readonly string[];
  readonly dimensions?: number;
}

export interface Vectors {
  /** Little-endian floats of 32 bits, in base64. */
  readonly vectors: string[];
  readonly promptTokens: number;
}
