// What the exports of a whole model share.
import { readGguf, type Weights } from '../../../native/ggml/gguf-reader.ts';
import type { Device } from '../../../native/ggml/device.ts';
import type { TensorSource } from '../../../native/ggml/tensor-source.ts';
import type { TensorType } from '../../../native/ggml/tensor-types.ts';
import { decodeAdapter } from '../../../native/model/adapter-gguf.ts';
import { fuseAdapter } from '../../../native/model/fuse.ts';
import { ChatFormat } from '../chat/chat-format.ts';
import { THINKING_SAMPLING } from '../chat/language-model.ts';
import type { Vocabulary } from '../chat/vocabulary.ts';
import type { JobContext } from '../jobs/events.ts';
import type { Quantisation } from '../models/quantisations.ts';
import type { ResolvedModel } from '../models/resolve.ts';

export const ON_CPU = { useGpu: false };

export interface FusedExport {
  readonly model: ResolvedModel;
  readonly quant: Quantisation;
  readonly out: string;
}

export async function fusedTensors(
  device: Device,
  base: Weights,
  { adapterFile }: ResolvedModel,
  storedAs?: TensorType,
): Promise<TensorSource[]> {
  if (!adapterFile) return [...base.tensors.values()];
  const adapter = decodeAdapter(device.ggml, await readGguf(adapterFile), base);
  return fuseAdapter(device, base.tensors.values(), adapter, storedAs);
}

/** How other tools are to sample, so that they answer as Whetstone does. */
export function samplingOf(vocabulary: Vocabulary, { habits }: Pick<ResolvedModel, 'habits'>) {
  const thinks = vocabulary.template !== undefined && new ChatFormat(vocabulary, habits).thinks;
  return thinks ? THINKING_SAMPLING : undefined;
}

export function warnOfSpecialTokens(vocabulary: Vocabulary, { habits }: ResolvedModel, { report }: JobContext): void {
  if (habits.system === undefined || vocabulary.quote(habits.system) === habits.system) return;
  const message =
    "The system prompt spells one of the model's special tokens. Training read it as text, and other tools will read it as that token; if the export drifts, reword the prompt and train again.";
  report({ kind: 'notice', message });
}
