// The output's tokenizer, and how each input's rows line up with it.
import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { z } from 'zod';
import { at } from '../../../native/numbers.ts';
import { TOKEN_TYPES } from '../chat/token-types.ts';
import { unlessMissing, UsageError } from '../errors.ts';
import { withoutDefaults } from '../export/template-defaults.ts';
import { readChatTemplate, readTokens } from '../models/convert/hf-tokenizer.ts';
import { quoted } from '../wording.ts';
import { tokenizerSourceOf, type MergeConfig } from './config.ts';
import type { OpenInput } from './open-inputs.ts';
import { inputNamed } from './settle.ts';

export interface Token {
  readonly id: number;
  readonly text: string;
  readonly type: number;
}

export interface OutputTokens {
  /** Whose tokenizer is written. */
  readonly donor: OpenInput;
  /** Of the embedding, which may be padded beyond the last token. */
  readonly rows: number;
  /** What a union adds to the donor's. */
  readonly added: readonly Token[];
  readonly template?: string;
  /** By label, where an input's rows are not simply the output's. */
  readonly rowsOf: ReadonlyMap<string, Int32Array>;
}

const texts = z.array(z.string());
const numbers = z.array(z.number());

/** Without the rows that only pad the embedding. */
export async function tokensOf({ source, isFolder, config, weights: { metadata } }: OpenInput): Promise<Token[]> {
  const { tokens, types } = isFolder
    ? await readTokens(source, config.vocabulary)
    : {
        tokens: texts.catch([]).parse(metadata['tokenizer.ggml.tokens']),
        types: numbers.catch([]).parse(metadata['tokenizer.ggml.token_type']),
      };
  const all = tokens.map((text, id) => ({ id, text, type: types[id] ?? TOKEN_TYPES.normal }));
  return all.filter(({ type }) => type !== TOKEN_TYPES.unused);
}

/** Equal for inputs that are sure to have the same tokens, which then need no parsing. */
async function signatureOf({ source, isFolder }: OpenInput): Promise<string> {
  if (!isFolder) return source;
  const bytes = await unlessMissing(readFile(path.join(source, 'tokenizer.json')), '');
  return createHash('sha256').update(bytes).digest('hex');
}

async function templateOf({ source, isFolder, weights }: OpenInput): Promise<string | undefined> {
  const stored = isFolder ? await readChatTemplate(source) : weights.metadata['tokenizer.chat_template'];
  return typeof stored === 'string' && stored ? withoutDefaults(stored) : undefined;
}

function firstDifference(a: readonly Token[], b: readonly Token[]): Token | undefined {
  const [longer, shorter] = a.length < b.length ? [b, a] : [a, b];
  return longer.find(({ id, text }, index) => shorter[index]?.id !== id || shorter[index].text !== text);
}

function unionWith(donor: readonly Token[], others: readonly { input: OpenInput; tokens: Token[] }[]): Token[] {
  const known = new Set(donor.map(({ text }) => text));
  const added: Token[] = [];
  for (const { input, tokens } of others) {
    for (const token of tokens.filter(({ text }) => !known.has(text))) {
      if (token.type === TOKEN_TYPES.normal) {
        throw new UsageError(
          `${input.label} has ordinary tokens of its own, such as ${quoted(token.text)}, and a union takes only added ones; name one model as the "tokenizer_source".`,
        );
      }
      known.add(token.text);
      added.push({ ...token, id: (donor.at(-1)?.id ?? -1) + 1 + added.length });
    }
  }
  return added;
}

function alignedRows(output: readonly Token[], rows: number, own: readonly Token[], ownRows: number): Int32Array {
  const idOf = new Map(own.map(({ text, id }) => [text, id]));
  // Padding stays where it is.
  const aligned = Int32Array.from({ length: rows }, (_, id) => (id < ownRows ? id : -1));
  for (const { id, text } of output) aligned[id] = idOf.get(text) ?? -1;
  return aligned;
}

async function align(donor: OpenInput, merged: readonly OpenInput[], source: string | undefined) {
  const same = { added: [], rowsOf: new Map<string, Int32Array>() };
  const rows = Math.min(...[donor, ...merged].map(({ config }) => config.vocabulary));
  if (new Set(await Promise.all([donor, ...merged].map(signatureOf))).size === 1) return { ...same, rows };
  const own = await tokensOf(donor);
  const others: { input: OpenInput; tokens: Token[]; odd?: Token }[] = [];
  for (const input of merged.filter((other) => other.source !== donor.source)) {
    const tokens = await tokensOf(input);
    const odd = firstDifference(own, tokens);
    others.push({ input, tokens: odd ? tokens : own, odd });
  }
  const differing = others.find(({ odd }) => odd);
  if (!differing?.odd) return { ...same, rows };
  if (!source) {
    throw new UsageError(
      `The tokenizers of ${donor.label} and ${differing.input.label} differ, first at ${quoted(differing.odd.text)} (id ${differing.odd.id}); add "tokenizer_source: union" or "base" to match rows by their tokens.`,
    );
  }
  const added = source === 'union' ? unionWith(own, others) : [];
  const length = Math.max(donor.config.vocabulary, (added.at(-1)?.id ?? 0) + 1);
  const rowsOf = merged.map(({ label, source: file, config }) => {
    const tokens = others.find(({ input }) => input.source === file)?.tokens ?? own;
    return [label, alignedRows([...own, ...added], length, tokens, config.vocabulary)] as const;
  });
  return { added, rows: length, rowsOf: new Map(rowsOf) };
}

/** `merged` are the inputs whose weights are read, with the base first. */
export async function settleTokens(
  config: MergeConfig,
  inputs: readonly OpenInput[],
  merged: readonly OpenInput[],
  notice: (message: string) => void,
): Promise<OutputTokens> {
  const source = tokenizerSourceOf(config);
  const templates = await Promise.all(merged.map(templateOf));
  const share = (template?: string): number => (template ? templates.filter((one) => one === template).length : 0);
  const usual = templates.reduce((a, b) => (share(b) > share(a) ? b : a));
  const isNamed = source !== undefined && source !== 'base' && source !== 'union';
  // A base that was never taught to chat would also bring the wrong token to end a reply.
  const place = source === undefined && !templates[0] ? templates.indexOf(usual) : 0;
  const donor = isNamed ? inputNamed(inputs, source) : at(merged, place);
  if (place > 0) notice(`${at(merged, 0).label} has no chat template, so the tokenizer is that of ${donor.label}.`);
  const { chat_template: asked } = config;
  const template = asked === 'auto' ? usual : (asked ?? (await templateOf(donor)) ?? usual);
  return { donor, template, ...(await align(donor, merged, source)) };
}
