import { z } from 'zod';
import type { ChatPrompt, Completion } from '../../lab/serving/completion.ts';
import { answerForm, type CallableTool } from '../../lab/serving/grammar/answer-form.ts';
import { Refusal } from '../../lab/serving/refusal.ts';
import { ChatMessage, ToolName } from './chat-messages.ts';
import { Generation, generationOf, only, tokenCount } from './parameters.ts';

/** Tokens of reasoning. The higher efforts set no limit. */
const THINKING_BUDGETS: Partial<Record<string, number>> = { minimal: 64, low: 512, medium: 2048 };

const JsonSchema = z.record(z.string(), z.unknown());
const strict = z.boolean().nullish();

const Tool = z.object({
  type: z.literal('function'),
  function: z.object({ name: ToolName, description: z.string().nullish(), parameters: JsonSchema.nullish(), strict }),
});

const Named = z.object({ type: z.literal('function'), function: z.object({ name: z.string() }) });

const Allowed = z.object({
  type: z.literal('allowed_tools'),
  allowed_tools: z.object({ mode: z.enum(['auto', 'required']), tools: z.array(Named).min(1) }),
});

const ResponseFormat = z.discriminatedUnion('type', [
  z.strictObject({ type: z.enum(['text', 'json_object']) }),
  z.strictObject({ type: z.literal('json_schema'), json_schema: z.object({ schema: JsonSchema, strict }) }),
]);

export const ChatRequest = z.strictObject({
  ...Generation.shape,
  messages: z.array(ChatMessage).min(1).max(10_000),
  max_completion_tokens: tokenCount.optional(),
  response_format: ResponseFormat.optional(),
  tools: z.array(Tool).max(128).default([]),
  tool_choice: z
    .union([z.enum(['none', 'auto', 'required']), z.discriminatedUnion('type', [Named, Allowed])])
    .default('auto'),
  parallel_tool_calls: z.boolean().default(true),
  reasoning_effort: z.enum(['none', 'minimal', 'low', 'medium', 'high', 'xhigh', 'max']).optional(),
  /** As vLLM and llama-server take it. */
  chat_template_kwargs: z.strictObject({ enable_thinking: z.boolean().nullish() }).optional(),
  // Labels, like `user`.
  metadata: z.record(z.string(), z.string()).optional(),
  safety_identifier: z.string().optional(),
  prompt_cache_key: z.string().optional(),
  prompt_cache_retention: z.string().optional(),
  service_tier: z.enum(['auto', 'default']).optional(),
  logprobs: only(false),
  top_logprobs: only(0),
  store: only(false),
  functions: only([]),
  modalities: only(['text']),
  verbosity: only('medium'),
});
export type ChatRequest = z.infer<typeof ChatRequest>;

function thinkingOf({ reasoning_effort: effort, chat_template_kwargs: kwargs }: ChatRequest): ChatPrompt['thinking'] {
  const [enabled, param] = [kwargs?.enable_thinking ?? undefined, 'chat_template_kwargs.enable_thinking'];
  if (!effort) return enabled === undefined ? undefined : { on: enabled, param };
  const on = effort !== 'none';
  if (enabled === !on) throw new Refusal(param, `${param} contradicts reasoning_effort; give one of them.`);
  return { on, budget: THINKING_BUDGETS[effort], param: 'reasoning_effort' };
}

function callableTools({ tools, tool_choice: choice }: ChatRequest): CallableTool[] {
  const all = tools.map(({ function: { name, parameters, strict } }, index): CallableTool => {
    const place = `tools[${index}].function`;
    if (tools.findIndex((tool) => tool.function.name === name) < index)
      throw new Refusal(`${place}.name`, `Two tools are named ${name}; rename one.`);
    const param = `${place}.parameters`;
    if ((parameters?.type ?? 'object') !== 'object') throw new Refusal(param, `${param} must have the type "object".`);
    return { name, parameters: parameters ?? undefined, strict: strict ?? false, param };
  });
  if (choice === 'required' && all.length === 0)
    throw new Refusal('tool_choice', 'tool_choice demands a call, and there are no tools; give some.');
  if (typeof choice === 'string') return choice === 'none' ? [] : all;
  const names = (choice.type === 'function' ? [choice] : choice.allowed_tools.tools).map((tool) => tool.function.name);
  const unknown = names.find((name) => !all.some((tool) => tool.name === name));
  if (unknown !== undefined)
    throw new Refusal('tool_choice', `tool_choice names "${unknown}", which is not among the tools; add it there.`);
  return all.filter(({ name }) => names.includes(name));
}

function jsonOf({ response_format: format }: ChatRequest) {
  if (format?.type === 'json_schema') {
    const { schema, strict } = format.json_schema;
    return { schema, strict: strict ?? undefined, param: 'response_format.json_schema.schema' };
  }
  return format?.type === 'json_object' ? { schema: { type: 'object' }, param: 'response_format' } : undefined;
}

export function chatCompletion(request: ChatRequest): Completion {
  const { messages, tool_choice: choice, max_tokens: older, max_completion_tokens: maxTokens = older } = request;
  if (older !== undefined && older !== maxTokens)
    throw new Refusal('max_tokens', 'max_tokens contradicts max_completion_tokens; give one of them.');
  const callable = callableTools(request);
  const mode = typeof choice === 'string' ? choice : choice.type === 'function' ? 'one' : choice.allowed_tools.mode;
  const form = answerForm({
    json: jsonOf(request),
    tools: callable,
    mustCall: mode === 'required' || mode === 'one',
    severalCalls: request.parallel_tool_calls && mode !== 'one',
  });
  // The model is shown only what it may call.
  const tools = request.tools
    .filter((tool) => callable.some(({ name }) => name === tool.function.name))
    .map(({ type, function: { name, description, parameters } }) => ({
      type,
      function: { name, description: description ?? undefined, parameters: parameters ?? undefined },
    }));
  const input = { conversation: { messages, tools }, form, thinking: thinkingOf(request) };
  // A stop string would leave the JSON unfinished.
  return { ...generationOf(request), ...(form.isJson && { stops: [] }), maxTokens, input };
}
