import { existsSync } from 'node:fs';
import path from 'node:path';
import { stringify } from 'yaml';
import { z } from 'zod';
import { readAllText } from '../datasets/text-stream.ts';
import { UsageError } from '../errors.ts';
import { describeIssues } from '../settings.ts';
import { quoted } from '../wording.ts';
import { statOf } from '../workspace/files.ts';
import { yamlDocument } from '../yaml.ts';
import { MergeConfig, withNames } from './config.ts';
import { METHOD_NAMES, MODEL_PARAMETERS, SHARED_PARAMETERS } from './methods.ts';

const MOST_CONFIG_BYTES = 200_000;
const DEEPEST = 12;
/** mergekit's, where "yes" is true and "<<" merges. */
const YAML_VERSION = '1.1';

const PARAMETERS: readonly string[] = [...MODEL_PARAMETERS, ...SHARED_PARAMETERS];
const LACKING = ['modules', 'tokens', 'pad_to_multiple_of', 'revision', 'override_architecture', 'residual_weight'];

export const configYaml = (config: MergeConfig): string =>
  stringify(config, { version: YAML_VERSION, aliasDuplicateObjects: false });

function parseYaml(label: string, text: string): unknown {
  const document = yamlDocument(text, YAML_VERSION);
  const [error] = document.errors;
  const line = `${label} line ${error?.linePos?.[0].line ?? 1}`;
  if (error?.code === 'MULTIPLE_DOCS') throw new UsageError(`${line} begins a second merge; give each its own file.`);
  if (error?.code === 'DUPLICATE_KEY') throw new UsageError(`${line} repeats a setting; keep one of the two.`);
  if (error) throw new UsageError(`${line} is not valid YAML; check its indentation, which must be spaces.`);
  try {
    return document.toJS();
  } catch {
    throw new UsageError(`${label} has an alias that is undefined or used too often; write its value out.`);
  }
}

/** Drops the settings that are left empty, and names those of mergekit's that have no counterpart here. */
function tidied(label: string, value: unknown, trail: readonly string[] = []): unknown {
  if (trail.length > DEEPEST) throw new UsageError(`${label} is nested deeper than any merge; check its indentation.`);
  if (Array.isArray(value)) return value.map((item) => tidied(label, item, [...trail, '']));
  if (typeof value !== 'object' || value === null) return value;
  const entries = Object.entries(value).filter(([, inner]) => inner !== null);
  for (const [key] of entries) {
    if (trail.at(-1) === 'parameters' ? PARAMETERS.includes(key) : !LACKING.includes(key)) continue;
    throw new UsageError(`${label} uses ${quoted(key)}, which Whetstone lacks; remove it, or merge with mergekit.`);
  }
  return Object.fromEntries(entries.map(([key, inner]) => [key, tidied(label, inner, [...trail, key])]));
}

export function expectCoherent(config: MergeConfig, label: string): MergeConfig {
  const { models, slices, tokenizer, tokenizer_source, chat_template: template } = config;
  if (!models === !slices) throw new UsageError(`${label} needs either "models" or "slices"; give exactly one.`);
  if (tokenizer && tokenizer_source)
    throw new UsageError(`${label} has both "tokenizer" and "tokenizer_source"; keep one of them.`);
  if (template && template !== 'auto' && !/\{[{%]/.test(template)) {
    throw new UsageError(
      `${label} names the chat_template ${quoted(template)}, which Whetstone lacks; give "auto", or the template itself.`,
    );
  }
  return config;
}

export function parseConfig(text: string, label: string): MergeConfig {
  if (text.length > MOST_CONFIG_BYTES) throw new UsageError(`${label} is too large for a merge; give its YAML.`);
  const given = z.record(z.string(), z.unknown()).safeParse(parseYaml(label, text)).data;
  if (!given) throw new UsageError(`${label} is not a merge; write "merge_method" and "models", as for mergekit.`);
  const method = given.merge_method;
  if (typeof method === 'string' && !METHOD_NAMES.some((known) => known === method)) {
    throw new UsageError(
      `${label} uses the method ${quoted(method)}, which Whetstone lacks; choose one of ${METHOD_NAMES.join(', ')}.`,
    );
  }
  const settings = tidied(label, given);
  const { data: config, error } = MergeConfig.safeParse(settings);
  if (error) throw new UsageError(describeIssues(error.issues, settings, (key) => `"${key}" in ${label}`));
  return expectCoherent(config, label);
}

/** A path is looked for beside the file first, and then from the working folder, where mergekit looks. */
async function readConfigFile(file: string): Promise<MergeConfig> {
  if (((await statOf(file))?.size ?? 0) > MOST_CONFIG_BYTES)
    throw new UsageError(`${file} is too large for a merge; give its YAML, and name the models in that.`);
  const placeOf = (name: string) => [path.resolve(path.dirname(file), name), path.resolve(name)].find(existsSync);
  const anchored = (name: string): string => {
    const parts = name.split('+').map((part) => (part && placeOf(part)) || part);
    return placeOf(name) ?? parts.join('+');
  };
  return withNames(parseConfig(await readAllText(file), file), anchored);
}

export const ConfigSource = z.union([
  z.strictObject({ file: z.string().min(1) }),
  z.strictObject({ yaml: z.string() }),
]);

export const readConfig = async (source: z.infer<typeof ConfigSource>): Promise<MergeConfig> =>
  'file' in source ? await readConfigFile(source.file) : parseConfig(source.yaml, 'The YAML');
