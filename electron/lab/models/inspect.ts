// Summaries of models on disk, kept until their files change: a header with a large vocabulary is slow to read.
import { createHash } from 'node:crypto';
import { stat } from 'node:fs/promises';
import path from 'node:path';
import { z } from 'zod';
import { shardNames } from '../../../native/ggml/gguf-reader.ts';
import { at, sum } from '../../../native/numbers.ts';
import { describeFailure, errorCode } from '../errors.ts';
import { VERSION } from '../installation.ts';
import { namesIn, statOf } from '../workspace/files.ts';
import { readRecord, writeRecord } from '../workspace/records.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { readFolderConfig } from './convert/hf-config.ts';
import { readTokenizerMetadata } from './convert/hf-tokenizer.ts';
import { countBytes, countParameters, Dimensions, plannedLayout } from './layout.ts';
import { DEFAULT_QUANTISATION } from './quantisations.ts';
import { readFolderTensors } from './safetensors.ts';
import { cacheFile, readModelFile } from './store.ts';
import { summarise, Summary } from './summary.ts';

const Finding = z.object({ stamp: z.string(), outcome: z.union([Summary, z.object({ problem: z.string() })]) });

export const shortHash = (text: string): string => createHash('sha256').update(text).digest('hex').slice(0, 16);

/** The parts of a GGUF, or what counts in a Hugging Face folder. */
async function partsOf(source: string): Promise<string[]> {
  if (!(await stat(source)).isDirectory()) return shardNames(source);
  const names = (await namesIn(source)).filter((name) => /\.(safetensors|json|jinja)$/.test(name));
  return names.sort().map((name) => path.join(source, name));
}

const statParts = async (source: string) => Promise.all((await partsOf(source)).map(statOf));

/** Changes when a model or an adapter on disk does. */
export const stampOf = async (source: string): Promise<string> =>
  shortHash((await statParts(source)).map((part) => `${part?.size} ${part?.mtimeMs}`).join());

/** Its layout is that of the GGUF that it becomes on first use. */
async function summariseFolder(folder: string): Promise<Summary> {
  const { config, tiedHead } = await readFolderConfig(folder);
  const stored = await readFolderTensors(folder);
  if (!stored.some(({ name }) => name === 'model.embed_tokens.weight')) {
    throw new Error(`${folder} does not hold a model that writes text; choose an instruct model.`);
  }
  await readTokenizerMetadata(folder, config.vocabulary);
  const layout = plannedLayout(Dimensions.parse(config), tiedHead, DEFAULT_QUANTISATION);
  return {
    architecture: config.architecture,
    quant: at(stored, 0).type,
    parameters: countParameters(layout.tensors),
    bytes: countBytes(stored),
    writesText: true,
    embeds: false,
    habits: {},
    layout,
  };
}

async function examine(source: string): Promise<z.infer<typeof Finding>['outcome']> {
  try {
    if ((await stat(source)).isDirectory()) return await summariseFolder(source);
    return summarise(await readModelFile(source), sum((await statParts(source)).map((part) => part?.size ?? 0)));
  } catch (error) {
    // A refusal by the system says nothing about the file's content, so it is not kept.
    if (errorCode(error)) throw error;
    return { problem: describeFailure(error) };
  }
}

/** Describes a GGUF file or a Hugging Face folder, or says what is wrong with it. */
export async function inspectModel(workspace: Workspace, source: string): Promise<Summary> {
  const [file, stamp] = [cacheFile(workspace, `${shortHash(source)}.json`), `${VERSION} ${await stampOf(source)}`];
  let finding = await readRecord(file, Finding).catch(() => undefined);
  if (finding?.stamp !== stamp) {
    finding = { stamp, outcome: await examine(source) };
    // A full or read-only disk costs only speed.
    await writeRecord(file, finding).catch(() => undefined);
  }
  if ('problem' in finding.outcome) throw new Error(finding.outcome.problem);
  return finding.outcome;
}
