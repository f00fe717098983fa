// Families of tiny models, and merges of them without a worker process.
import { readFileSync, statSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { stringify } from 'yaml';
import { parseConfig } from '../../electron/lab/merging/config-file.ts';
import { writeMerge } from '../../electron/lab/merging/merge-task.ts';
import { askedQuantisation, expectFormatFits } from '../../electron/lab/merging/order.ts';
import { settleMerge } from '../../electron/lab/merging/settle.ts';
import { readFolderTensors } from '../../electron/lab/models/safetensors.ts';
import { readGguf } from '../../native/ggml/gguf-reader.ts';
import { dequantise, quantise } from '../../native/ggml/quantise.ts';
import { readWhole, tensorInMemory } from '../../native/ggml/tensor-source.ts';
import { encodeAdapter } from '../../native/model/adapter-gguf.ts';
import { Adapter } from '../../native/model/adapter.ts';
import { fillUniform, seededRandom } from '../../native/random.ts';
import { runtime, tinyConfig } from './engine.ts';
import { bytesOfPieces, recordingContext, scratchFile, scratchFolder } from './scratch.ts';
import { writeTinyFolder } from './tiny-models.ts';

const valuesOf = (tensor) => dequantise(runtime.ggml, tensor.type, readWhole(tensor));

/** The tiny model of these options, with every weight moved by up to `size`. */
export function tunedFolder(seed, { size = 0.03, ...options } = {}) {
  const random = seededRandom(seed);
  function change(tensor) {
    const values = valuesOf(tensor).map((value) => value + size * (2 * random() - 1));
    return tensorInMemory(tensor, quantise(runtime.ggml, tensor.type, values, tensor.shape[0]));
  }
  return writeTinyFolder({ ...options, change });
}

export function adapterFile(seed, { architecture = 'qwen3', rank = 4, alpha = 8, sizes = {}, metadata = {} } = {}) {
  const adapter = Adapter.create(tinyConfig(architecture, sizes), { rank, alpha, seed });
  for (const { up } of adapter.factors()) fillUniform(up, 0.05, seededRandom(seed, 1));
  return scratchFile('adapter.gguf', bytesOfPieces(encodeAdapter(adapter, metadata)));
}

export function editJson(folder, name, change) {
  const file = path.join(folder, name);
  writeFileSync(file, JSON.stringify(change(JSON.parse(readFileSync(file, 'utf8')))));
  return folder;
}

/** Gives the model one more special token, in the first row that only pads its embedding. */
export const withToken = (folder, content) =>
  editJson(folder, 'tokenizer.json', ({ added_tokens: added, ...others }) => ({
    ...others,
    added_tokens: [...added, { ...added[0], id: added.at(-1).id + 1, content }],
  }));

/** The values of a folder's or a GGUF's tensors, by their names there. */
export async function weightsIn(place) {
  const tensors = statSync(place).isDirectory()
    ? await readFolderTensors(place)
    : (await readGguf(place)).tensors.values();
  return new Map(Array.from(tensors, (tensor) => [tensor.name, valuesOf(tensor)]));
}

export function largestGap(actual, expected) {
  if ([...actual.keys()].sort().join() !== [...expected.keys()].sort().join()) return Infinity;
  let largest = 0;
  for (const [name, values] of actual) {
    const wanted = expected.get(name);
    if (values.length !== wanted.length) return Infinity;
    for (let i = 0; i < values.length; i++) largest = Math.max(largest, Math.abs(values[i] - wanted[i]));
  }
  return largest;
}

export const weighted = (...pairs) =>
  pairs.map(([model, weight, more]) => ({ model, parameters: { weight, ...more } }));

export async function merged(settings, { format = 'safetensors', quant, workspace = { root: scratchFolder() } } = {}) {
  const [context, out] = [recordingContext(), path.join(scratchFolder(), 'out')];
  const config = parseConfig(stringify(settings), 'merge.yaml');
  const merge = await settleMerge(workspace, config, context);
  expectFormatFits(merge, format);
  await writeMerge({ merge, format, quant: askedQuantisation(format, quant, config), name: 'merged', out }, context);
  return { out, notices: context.events.flatMap(({ kind, message }) => (kind === 'notice' ? [message] : [])) };
}

export const mergedWeights = async (settings, options) => weightsIn((await merged(settings, options)).out);
