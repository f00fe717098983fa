// Turns a folder that PEFT wrote into llama.cpp's kind of adapter.
import path from 'node:path';
import type { Weights } from '../../../native/ggml/gguf-reader.ts';
import { encodeGguf } from '../../../native/ggml/gguf-writer.ts';
import { bytesOf } from '../../../native/ggml/quantise.ts';
import type { TensorSource } from '../../../native/ggml/tensor-source.ts';
import type { TensorType } from '../../../native/ggml/tensor-types.ts';
import { adapterMetadata, matchAdapter } from '../../../native/model/adapter-gguf.ts';
import { LINEAR_NAMES, linearName, readConfig, type ModelConfig } from '../../../native/model/config.ts';
import { ropeMetadata } from '../../../native/model/retuned-rope.ts';
import { norm } from '../../../native/numbers.ts';
import { habitsMetadata } from '../chat/habits.ts';
import { statOf } from '../workspace/files.ts';
import { readFolderHabits, readFolderRope } from './convert/hf-folder.ts';
import { hfName, inOrderOf } from './convert/hf-names.ts';
import { readPeftSettings } from './peft-settings.ts';
import type { ResolvedModel } from './resolve.ts';
import { readSafetensors } from './safetensors.ts';
import { whyNotTrainable } from './summary.ts';

function fromHalf(bits: number): number {
  const [sign, exponent, fraction] = [bits >> 15 ? -1 : 1, (bits >> 10) & 31, (bits & 1023) / 1024];
  if (exponent === 31) return fraction ? NaN : sign * Infinity;
  return sign * (exponent ? (1 + fraction) * 2 ** (exponent - 15) : fraction * 2 ** -14);
}

/** The three types of a safetensors file, read without the native code that the service may not load. */
export function floatsOf(type: TensorType, bytes: Uint8Array): Float32Array {
  const { buffer } = new Uint8Array(bytes);
  if (type === 'f32') return new Float32Array(buffer);
  const halves = new Uint16Array(buffer);
  if (type === 'f16') return new Float32Array(halves).map(fromHalf);
  return new Float32Array(new Uint32Array(halves).map((bits) => bits << 16).buffer);
}

/** A factor in floats, times `scale`. */
function scaled(source: TensorSource, name: string, scale: number): TensorSource {
  const readRows: TensorSource['readRows'] = (range) => {
    const values = floatsOf(source.type, source.readRows(range)).map((value) => scale * value);
    if (Number.isFinite(norm(values))) return bytesOf(values);
    throw new Error(`The adapter has values that are not numbers in ${source.name}; train or download it again.`);
  };
  return { name, type: 'f32', shape: source.shape, readRows };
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
export async function convertPeft(
  folder: string,
  base: Weights,
  trained?: Pick<ResolvedModel, 'habits' | 'rope'>,
): Promise<Iterable<Uint8Array>> {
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
    if (factor === 'A') return scaled(source, `${name}.lora_a`, 1);
    return inOrderOf('gguf', config, scaled(source, `${name}.lora_b`, (scale * rank) / alpha));
  });
  const metadata = adapterMetadata(config.architecture, alpha);
  matchAdapter({ label: folder, metadata, tensors: new Map(tensors.map((tensor) => [tensor.name, tensor])) }, base);
  const { habits, rope } = trained ?? { habits: await readFolderHabits(folder), rope: await readFolderRope(folder) };
  return encodeGguf({ ...metadata, ...habitsMetadata(habits), ...ropeMetadata(rope) }, tensors);
}
