import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { z } from 'zod';
import type { GgufMetadata } from '../../../../native/ggml/gguf-writer.ts';
import { TOKEN_TYPES } from '../../chat/token-types.ts';
import { unlessMissing } from '../../errors.ts';
import { statOf } from '../../workspace/files.ts';
import { readJson } from '../../workspace/records.ts';

const tokenId = z.number().int().nonnegative();

const SplitStep = z.object({
  type: z.string(),
  pattern: z.object({ Regex: z.string().optional() }).optional(),
  use_regex: z.boolean().default(true),
  individual_digits: z.boolean().optional(),
});

const ProcessorStep = z.object({
  single: z.array(z.object({ SpecialToken: z.object({ id: z.string() }).optional() })).optional(),
});

const Tokenizer = z.object({
  added_tokens: z.array(z.object({ id: tokenId, content: z.string(), special: z.boolean() })).default([]),
  pre_tokenizer: SplitStep.extend({ pretokenizers: z.array(SplitStep).optional() }).nullish(),
  post_processor: ProcessorStep.extend({ processors: z.array(ProcessorStep).optional() }).nullish(),
  model: z.object({
    type: z.literal('BPE').optional(),
    vocab: z.record(z.string(), tokenId),
    merges: z.array(z.union([z.string(), z.tuple([z.string(), z.string()])])),
  }),
});

const NamedToken = z
  .union([z.string(), z.object({ content: z.string() }).transform(({ content }) => content)])
  .nullish();

const TokenizerSettings = z.object({
  bos_token: NamedToken,
  eos_token: NamedToken,
  unk_token: NamedToken,
  pad_token: NamedToken,
  add_bos_token: z.boolean().nullish(),
  added_tokens_decoder: z.record(z.string(), z.object({ content: z.string(), special: z.boolean() })).default({}),
  chat_template: z.union([z.string(), z.array(z.object({ name: z.string(), template: z.string() }))]).nullish(),
});

const FirstId = z
  .union([tokenId, z.array(tokenId).transform(([first]) => first)])
  .nullish()
  .catch(undefined);
const ConfigIds = z.object({ bos_token_id: FirstId, eos_token_id: FirstId, pad_token_id: FirstId });

const byteLevel = (use_regex: boolean) => ({
  type: 'ByteLevel',
  add_prefix_space: false,
  trim_offsets: false,
  use_regex,
});

function words(digits: string) {
  const Regex = String.raw`(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|${digits}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+`;
  return { type: 'Split', pattern: { Regex }, behavior: 'Isolated', invert: false };
}

type Steps = readonly z.input<typeof SplitStep>[];

/** The steps that tokenizer.json lists for each way of splitting text into words, by llama.cpp's name for it. */
export const SPLITTERS = new Map<string, Steps>([
  ['qwen2', [words(String.raw`\p{N}`), byteLevel(false)]],
  ['llama-bpe', [words(String.raw`\p{N}{1,3}`), byteLevel(false)]],
  ['smollm', [{ type: 'Digits', individual_digits: true }, byteLevel(true)]],
  ['gpt-2', [byteLevel(true)]],
]);

function describeStep(step: Steps[number]): string {
  if (step.type === 'ByteLevel') return step.use_regex ? 'words' : 'bytes';
  return step.type === 'Digits' && step.individual_digits ? 'digits' : (step.pattern?.Regex ?? step.type);
}

function splitterName({ pre_tokenizer: root }: z.infer<typeof Tokenizer>): string | undefined {
  const describe = (steps: Steps): string => steps.map(describeStep).join(' ');
  const wanted = describe(root?.pretokenizers ?? (root ? [root] : []));
  return [...SPLITTERS].find(([, steps]) => describe(steps) === wanted)?.[0];
}

const REMEDY = 'use a ready-made GGUF of this model';

const readSettings = (folder: string) =>
  unlessMissing(
    readJson(path.join(folder, 'tokenizer_config.json'), TokenizerSettings, REMEDY),
    TokenizerSettings.parse({}),
  );

export async function readChatTemplate(folder: string): Promise<string | undefined> {
  const { chat_template: inSettings } = await readSettings(folder);
  const inFile = await unlessMissing(readFile(path.join(folder, 'chat_template.jinja'), 'utf8'), undefined);
  const template =
    inFile ?? (Array.isArray(inSettings) ? inSettings.find(({ name }) => name === 'default')?.template : inSettings);
  // Jinja in Python reads every line ending as LF; llama.cpp's and ours would not.
  return template?.replace(/^\uFEFF/, '').replaceAll('\r\n', '\n');
}

export const paddingToken = (id: number): string => `[PAD${id}]`;

/** One token for each row of the embedding. */
export async function readTokens(folder: string, vocabulary: number) {
  const file = path.join(folder, 'tokenizer.json');
  if (!(await statOf(file))) throw new Error(`${folder} has no tokenizer.json; download it too, or ${REMEDY}.`);
  const [tokenizer, settings] = [await readJson(file, Tokenizer, REMEDY), await readSettings(folder)];
  const tokens = Array.from({ length: vocabulary }, (_, id) => paddingToken(id));
  const types = new Int32Array(vocabulary).fill(TOKEN_TYPES.unused);
  const put = (id: number, text: string, type: number): void => {
    if (id >= vocabulary)
      throw new Error(`${folder} has more tokens than its model's ${vocabulary}; use the model's own tokenizer.`);
    tokens[id] = text;
    types[id] = type;
  };
  for (const [text, id] of Object.entries(tokenizer.model.vocab)) put(id, text, TOKEN_TYPES.normal);
  const inSettings = Object.entries(settings.added_tokens_decoder).map(([id, token]) => ({ ...token, id: Number(id) }));
  for (const { id, content, special } of [...inSettings, ...tokenizer.added_tokens]) {
    put(id, content, special || /^<[|｜].*[|｜]>$/.test(content) ? TOKEN_TYPES.control : TOKEN_TYPES.userDefined);
  }
  return { tokens, types, tokenizer, settings };
}

/** The GGUF keys of a byte-level BPE tokenizer and its chat template. */
export async function readTokenizerMetadata(folder: string, vocabulary: number): Promise<GgufMetadata> {
  const { tokens, types, tokenizer, settings } = await readTokens(folder, vocabulary);
  const ids = await readJson(path.join(folder, 'config.json'), ConfigIds, REMEDY);
  const splitter = splitterName(tokenizer);
  if (!splitter) throw new Error(`${folder} has a kind of tokenizer that cannot be converted; ${REMEDY}.`);
  const idOf = (text: string | null | undefined, otherwise?: number | null): number | undefined => {
    const id = text && tokens.includes(text) ? tokens.indexOf(text) : (otherwise ?? vocabulary);
    return id < vocabulary ? id : undefined;
  };
  const processors = tokenizer.post_processor?.processors ?? [tokenizer.post_processor];
  const startsWithBos = processors.some((step) => step?.single?.[0]?.SpecialToken !== undefined);
  return {
    'tokenizer.ggml.model': 'gpt2',
    'tokenizer.ggml.pre': splitter,
    'tokenizer.ggml.tokens': tokens,
    'tokenizer.ggml.token_type': types,
    'tokenizer.ggml.merges': tokenizer.model.merges.map((pair) => (typeof pair === 'string' ? pair : pair.join(' '))),
    'tokenizer.ggml.bos_token_id': idOf(settings.bos_token, ids.bos_token_id),
    'tokenizer.ggml.eos_token_id': idOf(settings.eos_token, ids.eos_token_id),
    'tokenizer.ggml.unknown_token_id': idOf(settings.unk_token),
    'tokenizer.ggml.padding_token_id': idOf(settings.pad_token, ids.pad_token_id),
    'tokenizer.ggml.add_bos_token': settings.add_bos_token ?? startsWithBos,
    'tokenizer.chat_template': await readChatTemplate(folder),
  };
}
