import type { Weights } from '../../../native/ggml/gguf-reader.ts';
import { architectureOf, ARCHITECTURES, isTrainable } from '../../../native/model/config.ts';
import type { RetunedRope } from '../../../native/model/retuned-rope.ts';
import { UsageError } from '../errors.ts';
import { bytesAs, plainType } from '../models/convert/sizes.ts';
import { DEFAULT_QUANTISATION, parseQuantisation, type Quantisation } from '../models/quantisations.ts';
import type { ResolvedModel } from '../models/resolve.ts';

export const EXPORT_FORMATS = ['gguf', 'lora-gguf', 'peft', 'safetensors', 'ollama'] as const;
export type ExportFormat = (typeof EXPORT_FORMATS)[number];

const FLOAT_TYPES: readonly Quantisation[] = ['f16', 'bf16', 'f32'];
/** For the settings and the tokenizer, of which Qwen's is 11 MB as JSON. */
const SETTINGS_BYTES = 20e6;

export const isAdapterFormat = (format: ExportFormat) => format === 'lora-gguf' || format === 'peft';

export const isFolderFormat = (format: ExportFormat): boolean => format !== 'gguf' && format !== 'lora-gguf';

export function settleQuantisation(format: ExportFormat, asked: string | undefined): Quantisation {
  if (isAdapterFormat(format)) {
    if (!asked || asked.toLowerCase() === 'f32') return 'f32';
    throw new UsageError(`An adapter is exported in f32; leave out --quant, or export the whole model as gguf.`);
  }
  if (format !== 'safetensors') return parseQuantisation(asked ?? DEFAULT_QUANTISATION);
  const quant = parseQuantisation(asked ?? 'f16');
  if (FLOAT_TYPES.includes(quant)) return quant;
  throw new UsageError(`safetensors cannot hold ${quant}; choose one of ${FLOAT_TYPES.join(', ')}, or export as gguf.`);
}

export function expectExportable(text: string, model: ResolvedModel, base: Weights, format: ExportFormat): void {
  if (isAdapterFormat(format) && !model.adapterFile) {
    throw new UsageError(`${text} has no adapter to export; give a run, from "whetstone runs list".`);
  }
  if ((format === 'peft' || format === 'safetensors') && !isTrainable(architectureOf(base))) {
    throw new Error(
      `${text} has the architecture "${architectureOf(base)}", and ${format} takes ${ARCHITECTURES.join(', ')}; export it as gguf.`,
    );
  }
}

/** An adapter stores its positions for Whetstone alone: other programs take them from the base. */
export function ropeAdvice(format: ExportFormat, rope: RetunedRope | undefined): string | undefined {
  if (!rope || !isAdapterFormat(format)) return undefined;
  const how =
    format === 'peft'
      ? `Load its base with rope_theta ${rope.base} and max_position_embeddings of at least ${rope.trainedLength}`
      : `Give llama.cpp --rope-freq-base ${rope.base}`;
  return `Other programs do not read the RoPE base from an adapter. ${how}, or use a whole model.`;
}

/** What a model's exports are named after. */
export const stemOf = ({ checkpoint, name, adapterFile }: ResolvedModel): string =>
  checkpoint?.replace('@', '-step') ??
  `${name.replace(/-(b?f\d+|i?q\d\w*)(-\d+-of-\d+)?$/i, '')}${adapterFile ? '-tuned' : ''}`;

export function defaultName(model: ResolvedModel, format: ExportFormat, quant: Quantisation): string {
  const endings = {
    gguf: `${quant}.gguf`,
    'lora-gguf': 'lora.gguf',
    peft: 'peft',
    safetensors: 'safetensors',
    ollama: 'ollama',
  };
  return `${stemOf(model)}-${endings[format]}`;
}

/** The most that a whole model's export takes at once: with an F16 file to quantise, or a GGUF to check it in. */
export function diskNeeded(base: Weights, format: ExportFormat, quant: Quantisation, verify: boolean): number {
  const direct = plainType(quant) && isTrainable(architectureOf(base));
  const copies = format === 'safetensors' && verify ? 2 : 1;
  return copies * (bytesAs(base, quant) + SETTINGS_BYTES) + (direct ? 0 : bytesAs(base, 'f16'));
}

export function remedyForDrift({ adapterFile }: ResolvedModel, format: ExportFormat, quant: Quantisation): string {
  if (isAdapterFormat(format)) return 'The file may be damaged; export it again, to another disk.';
  const exact = adapterFile ? 'the adapter alone as lora-gguf, which is exact' : "use the model's own file";
  if (quant === 'f32' || quant === 'f16') return `${adapterFile ? 'Export' : 'Instead,'} ${exact}.`;
  const finer = plainType(quant) ? 'f16' : DEFAULT_QUANTISATION;
  return `Rounding to ${quant.toUpperCase()} loses too much of this model; export it as ${finer.toUpperCase()}, or ${exact}.`;
}
