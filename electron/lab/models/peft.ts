// Turns a folder that PEFT wrote into llama.cpp's kind of adapter.
import path from 'node:path';
import type { Weights } from '../../../native/ggml/gguf-reader.ts';
import { encodeGguf } from '../../../native/ggml/gguf-writer.ts';
import { bytesOf } from '../../../native/ggml/quantise.ts';
import { readWhole, tensorInMemory, type TensorSource } from '../../../native/ggml/tensor-source.ts';
import { adapterMetadata, matchAdapter } from '../../../native/model/adapter-gguf.ts';
import { LINEAR_NAMES, linearName, readConfig, type ModelConfig } from '../../../native/model/config.ts';
import { at, norm } from '../../../native/numbers.ts';
import { Habits, habitsMetadata } from '../chat/habits.ts';
import { unlessMissing } from '../errors.ts';
import { statOf } from '../workspace/files.ts';
import { readRecord } from '../workspace/records.ts';
import { hfName, hfOutputOrder } from './convert/hf-names.ts';
import { readPeftSettings } from './peft-settings.ts';
import { readSafetensors } from './safetensors.ts';
import { whyNotTrainable } from './summary.ts';

function fromHalf(bits: number): number {
  const [sign, exponent, fraction] = [bits >> 15 ? -1 : 1, (bits >> 10) & 31, (bits & 1023) / 1024];
  if (exponent === 31) return fraction ? NaN : sign * Infinity;
  return sign * (exponent ? (1 + fraction) * 2 ** (exponent - 15) : fraction * 2 ** -14);
}

/** The three types of a safetensors file, read without the native code that the service may not load. */
export function floatsOf(source: TensorSource): Float32Array {
  const { buffer } = Uint8Array.from(readWhole(source));
  if (source.type === 'f32') return new Float32Array(buffer);
  const halves = new Uint16Array(buffer);
  if (source.type === 'f16') return new Float32Array(halves).map(fromHalf);
  return new Float32Array(new Uint32Array(halves).map((bits) => bits << 16).buffer);
}

/** A factor as GGUF wants it: in floats, times `scale`, and with its rows in `order`. */
function converted(source: TensorSource, name: string, scale: number, order = (row: number) => row): TensorSource {
  const description = { name, type: 'f32', shape: source.shape } as const;
  const readRows: TensorSource['readRows'] = (range) => {
    const [values, width] = [floatsOf(source), at(source.shape, 0)];
    if (!Number.isFinite(norm(values))) {
      throw new Error(`The adapter has values that are not numbers in ${source.name}; train or download it again.`);
    }
    const moved = values.map(
      (_, index) => scale * at(values, order(Math.floor(index / width)) * width + (index % width)),
    );
    return tensorInMemory(description, bytesOf(moved)).readRows(range);
  };
  return { ...description, readRows };
}

function ggufNamesByModule({ layers }: ModelConfig): Map<string | undefined, string> {
  const names = Array.from({ length: layers }, (_, layer) => LINEAR_NAMES.map((name) => linearName(layer, name)));
  return new Map(names.flat().map((name) => [hfName(name)?.replace(/\.weight$/, ''), name]));
}

async function readFactors(folder: string): Promise<TensorSource[]> {
  const file = path.join(folder, 'adapter_model.safetensors');
  const factors = (await statOf(file)) ? await readSafetensors(file) : [];
  if (factors.length > 0) return factors;
  throw new Error(`${folder} has no weights in adapter_model.safetensors; save it again with safe_serialization=True.`);
}

/** The bytes of the GGUF. It has one alpha, so where PEFT scales a matrix otherwise, B makes up the difference. */
export async function convertPeft(folder: string, base: Weights): Promise<Iterable<Uint8Array>> {
  const settings = await readPeftSettings(folder);
  if (whyNotTrainable(base)) {
    throw new Error(
      `${folder} cannot be converted for ${base.label}; use llama.cpp's convert_lora_to_gguf.py instead.`,
    );
  }
  const config = readConfig(base);
  const ggufNames = ggufNamesByModule(config);
  const alpha = Math.fround(settings.usual.scale * settings.usual.rank);
  const tensors = (await readFactors(folder)).map((source) => {
    const [, module = '', factor] = /^base_model\.model\.(.+\.\d+\..+)\.lora_([AB])\.weight$/.exec(source.name) ?? [];
    const name = ggufNames.get(module);
    if (module && !name) {
      throw new Error(
        `${folder} does not fit ${base.label} (it has no ${module}); use the model that it was trained on.`,
      );
    }
    if (!name) {
      throw new Error(
        `${folder} changes ${source.name}, and only the layers' matrices can be; merge it into its base with PEFT.`,
      );
    }
    const { rank, scale } = settings.of(module);
    if (source.shape[factor === 'A' ? 1 : 0] !== rank) {
      throw new Error(
        `${folder} has ${module} in another rank than the ${rank} of its adapter_config.json; save it again.`,
      );
    }
    if (factor === 'A') return converted(source, `${name}.lora_a`, 1);
    return converted(source, `${name}.lora_b`, (scale * rank) / alpha, hfOutputOrder(config, name));
  });
  const metadata = adapterMetadata(config.architecture, alpha);
  matchAdapter({ label: folder, metadata, tensors: new Map(tensors.map((tensor) => [tensor.name, tensor])) }, base);
  const habits = await unlessMissing(readRecord(path.join(folder, 'whetstone.json'), Habits), {});
  return encodeGguf({ ...metadata, ...habitsMetadata(habits) }, tensors);
}
