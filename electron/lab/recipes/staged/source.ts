// A recipe's YAML: where it is, what it says, and on which line.
import path from 'node:path';
import { isMap, isNode, isScalar, isSeq, LineCounter, type Document } from 'yaml';
import { z } from 'zod';
import { isRecord, nestsTooDeeply } from '../../datasets/raw-rows.ts';
import { readAllText } from '../../datasets/text-stream.ts';
import { UsageError } from '../../errors.ts';
import { installedFile } from '../../installation.ts';
import { camelCase, describeIssues } from '../../settings.ts';
import { quoted } from '../../wording.ts';
import { namesIn, statOf } from '../../workspace/files.ts';
import { yamlDocument } from '../../yaml.ts';

const MOST_BYTES = 200_000;
const MOST_ALIASES = 500;
const MOST_STAGES = 100;

export type Settings = Record<string, unknown>;
export type Trail = readonly PropertyKey[];

const Values = z.record(z.string(), z.unknown());

const Content = z.strictObject({
  name: z.coerce.string().trim().min(1).max(100).optional(),
  about: z.string().trim().optional(),
  inputs: Values.default({}),
  sizes: z.record(z.string(), Values).default({}),
  stages: z.array(Values).min(1).max(MOST_STAGES),
});

export const Source = z.object({
  /** As messages name it: a file, or a built-in recipe. */
  label: z.string(),
  text: z.string(),
  /** Where its paths start. */
  folder: z.string(),
});
export type Source = z.infer<typeof Source>;

const builtInFolder = (): string => installedFile('resources', 'recipes');

export const builtInNames = async (): Promise<string[]> =>
  (await namesIn(builtInFolder())).flatMap((file) => /^(.*)\.yaml$/.exec(file)?.[1] ?? []).sort();

/** A built-in name goes first, so that it means the same in every folder. */
export async function readSource(name: string): Promise<Source> {
  const builtIn = await builtInNames();
  if (builtIn.includes(name))
    return { label: name, text: await readAllText(path.join(builtInFolder(), `${name}.yaml`)), folder: process.cwd() };
  const stats = await statOf(name);
  if (!stats?.isFile())
    throw new UsageError(`${name} is neither a file nor a built-in recipe; those are ${builtIn.join(', ')}.`);
  if (stats.size > MOST_BYTES)
    throw new UsageError(`${name} is too large for a recipe; keep its data in files of their own.`);
  return { label: name, text: await readAllText(name), folder: path.dirname(path.resolve(name)) };
}

/** The stages of a single run are lengths, and those of a recipe have settings. */
export async function hasStages(file: string): Promise<boolean> {
  if (((await statOf(file))?.size ?? Infinity) > MOST_BYTES) return false;
  const stages = yamlDocument(await readAllText(file)).get('stages');
  return isSeq(stages) && stages.items.some(isMap);
}

export class RecipeFile {
  readonly content: z.infer<typeof Content>;
  readonly document: Document;
  readonly #lines = new LineCounter();

  constructor(readonly source: Source) {
    this.document = yamlDocument(source.text, '1.2', { lineCounter: this.#lines, merge: true });
    const given = this.#expanded();
    const { data, error } = Content.safeParse(given);
    if (error) {
      const where = `${source.label} line ${this.lineOf(trailOf(error))}`;
      throw new UsageError(`${where}: ${describeIssues(error.issues, given, quoted)}`);
    }
    this.content = data;
  }

  get title(): string {
    return this.content.name ?? path.basename(this.source.label).replace(/\.ya?ml$/i, '');
  }

  /** Of the last step of the trail that is written out, since an alias or a default may supply the rest. */
  lineOf(trail: Trail): number {
    let [node, offset]: [unknown, number] = [this.document.contents, 0];
    for (const step of trail) {
      const isStep = (key: unknown): boolean =>
        isScalar(key) && camelCase(String(key.value)) === camelCase(String(step));
      const pair = isMap(node) ? node.items.find(({ key }) => isStep(key)) : undefined;
      node = isSeq(node) ? node.items[Number(step)] : pair?.value;
      const start = pair?.key ?? node;
      if (!isNode(start)) break;
      offset = start.range?.[0] ?? offset;
    }
    return this.#lines.linePos(offset).line;
  }

  #expanded(): Settings {
    const { label } = this.source;
    const [error] = this.document.errors;
    if (error) {
      const reason = error.message.replace(/ at line \d[^]*/, '').slice(0, 100);
      throw new UsageError(`${label} line ${error.linePos?.[0].line ?? 1} is not valid YAML (${reason}); correct it.`);
    }
    let value: unknown;
    try {
      value = this.document.toJS({ maxAliasCount: MOST_ALIASES });
    } catch {
      throw new UsageError(`${label} has an alias that is undefined or used too often; write its value out.`);
    }
    if (nestsTooDeeply(value))
      throw new UsageError(`${label} nests too deeply, or has an alias inside its own value; write that value out.`);
    if (!isRecord(value))
      throw new UsageError(`${label} is not a recipe; "whetstone recipes print research" shows one.`);
    return Object.fromEntries(Object.entries(value).filter(([, inner]) => inner !== null));
  }
}

/** To the first thing that a schema refused. */
export function trailOf({ issues: [issue] }: z.ZodError): Trail {
  return [...(issue?.path ?? []), ...(issue?.code === 'unrecognized_keys' ? issue.keys.slice(0, 1) : [])];
}

/** Something wrong at one place of a recipe. */
export class Fault extends UsageError {
  constructor(
    readonly trail: Trail,
    message: string,
  ) {
    super(message);
  }
}
