// A request's input as tokens, checked against the model.
import { ChatFormat, FormatError } from '../chat/chat-format.ts';
import { mergeHabits, type Habits } from '../chat/habits.ts';
import { THINK_OPEN } from '../chat/messages.ts';
import { opensReasoning } from '../chat/reply-text.ts';
import type { Vocabulary } from '../chat/vocabulary.ts';
import type { ChatPrompt, Draw, PlainPrompts } from './completion.ts';
import { grammarFromStart } from './grammar/answer-form.ts';
import { Refusal } from './refusal.ts';
import { involvesTools, templateWritesCalls, withToolsInWords } from './tool-prompt.ts';

export interface Prompt {
  readonly tokens: readonly number[];
  readonly thinks: boolean;
  /** Given back before the reply. */
  readonly echo?: string;
}

export function chatPrompt(
  vocabulary: Vocabulary,
  stored: Habits,
  { conversation, form, thinking }: ChatPrompt,
): Prompt {
  if (!vocabulary.template)
    throw new Refusal('model', 'The model has no chat template; use /v1/completions, or choose an instruct model.');
  if (thinking?.on && stored.thinking !== 'on' && !new ChatFormat(vocabulary, {}).thinks) {
    const { param } = thinking;
    throw new Refusal(param, `This model cannot think; leave out ${param}.`, 'unsupported_parameter');
  }
  const habits = mergeHabits(stored, { thinking: thinking && (thinking.on ? 'on' : 'off') });
  const format = new ChatFormat(vocabulary, habits);
  const needsWords = involvesTools(conversation) && !templateWritesCalls(vocabulary);
  try {
    const tokens = format.prompt(needsWords ? withToolsInWords(conversation, habits.system) : conversation);
    // The answer's grammar would leave the model no way to begin its reasoning.
    const opens = format.thinks && grammarFromStart(form) !== undefined && !opensReasoning(vocabulary, tokens);
    return { tokens: opens ? tokens.concat(vocabulary.encode(`${THINK_OPEN}\n`)) : tokens, thinks: format.thinks };
  } catch (error) {
    if (!(error instanceof FormatError)) throw error;
    throw new Refusal('messages', `messages: ${error.message.replace(/\. [^.]*\.$/, '')}; change them.`);
  }
}

function expectKnown(vocabulary: Vocabulary, tokens: readonly number[], param: string): void {
  const size = vocabulary.model.fileInfo.metadata.tokenizer.ggml.tokens.length;
  const stranger = tokens.find((token) => token >= size);
  if (stranger !== undefined)
    throw new Refusal(
      param,
      `${param} has the token ${stranger}, and this model's end at ${size - 1}; use its own ids.`,
    );
}

/** The client writes the template here, so control tokens in the text are real ones. */
export const plainPrompts = (vocabulary: Vocabulary, { prompts, echo }: PlainPrompts): Prompt[] =>
  prompts.map((prompt) => {
    const tokens = typeof prompt === 'string' ? vocabulary.encodeFromStart(prompt) : prompt;
    if (tokens.length === 0) throw new Refusal('prompt', 'prompt has no tokens; give some text.');
    expectKnown(vocabulary, tokens, 'prompt');
    const echoed = echo ? { echo: typeof prompt === 'string' ? prompt : vocabulary.decode(prompt) } : {};
    return { tokens, thinks: false, ...echoed };
  });

export function expectBiasPossible(vocabulary: Vocabulary, { bias = [] }: Draw): void {
  const tokens = bias.map(([token]) => token);
  expectKnown(vocabulary, tokens, 'logit_bias');
  // node-llama-cpp would drop it without a word.
  const ending = tokens.find((token) => vocabulary.endsReply(token));
  if (ending !== undefined)
    throw new Refusal('logit_bias', `logit_bias cannot change ${ending}, which ends a reply; leave that token out.`);
}
