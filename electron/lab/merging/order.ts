// What a merge is to be written as.
import { UsageError } from '../errors.ts';
import { isAdapterFormat, settleQuantisation } from '../export/formats.ts';
import type { Quantisation } from '../models/quantisations.ts';
import { DTYPES, type MergeConfig } from './config.ts';
import type { SettledMerge } from './settle.ts';

export const MERGE_FORMATS = ['gguf', 'safetensors', 'lora-gguf', 'peft'] as const;
export type MergeFormat = (typeof MERGE_FORMATS)[number];

export interface MergeOrder {
  readonly merge: SettledMerge;
  readonly format: MergeFormat;
  readonly quant: Quantisation;
  readonly name: string;
  readonly out: string;
}

/** The rest of a sentence, or nothing if the result is exactly an adapter. */
export function whyNoAdapter({ config, inputs }: SettledMerge): string | undefined {
  const { merge_method: method, slices } = config;
  if (method !== 'linear' && method !== 'task_arithmetic') return `${method} is not linear`;
  if (slices) return 'slices may move layers';
  if (new Set(inputs.map(({ source }) => source)).size > 1) return 'these are not all adapters of one base';
  return inputs.some(({ adapterFile }) => adapterFile) ? undefined : 'none of these has an adapter';
}

/** Undefined leaves it to the inputs. */
export function askedQuantisation(format: MergeFormat, asked: string | undefined, config: MergeConfig) {
  const dtype = config.out_dtype ?? config.dtype;
  return asked || isAdapterFormat(format) ? settleQuantisation(format, asked) : dtype && DTYPES[dtype];
}

export function expectFormatFits(merge: SettledMerge, format: MergeFormat): void {
  const reason = isAdapterFormat(format) && whyNoAdapter(merge);
  if (!reason) return;
  throw new UsageError(
    `The result is no adapter, since ${reason}; write a whole model, or merge adapters by linear or task_arithmetic.`,
  );
}
