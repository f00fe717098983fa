import path from 'node:path';
import { openOneCore } from '../../../native/ggml/device.ts';
import { openRuntime } from '../../../native/ggml/runtime.ts';
import { at } from '../../../native/numbers.ts';
import { isAdapterFormat, ropeAdvice } from '../export/formats.ts';
import { ON_CPU } from '../export/fused-model.ts';
import type { JobContext } from '../jobs/events.ts';
import { plainType } from '../models/convert/sizes.ts';
import { countParameters } from '../models/layout.ts';
import { QUANTISATIONS, type Quantisation } from '../models/quantisations.ts';
import { expectFreeDisk } from '../workspace/files.ts';
import { writeAdapterOutput } from './adapter-output.ts';
import { writeFolderOutput } from './folder-output.ts';
import { writeGgufOutput } from './gguf-output.ts';
import { EMBEDDING } from './open-inputs.ts';
import type { MergeOrder } from './order.ts';
import { planMerge, type MergePlan } from './plan.ts';
import { inputNamed, parentsOf, type SettledMerge } from './settle.ts';
import { isRounded, surveyInputs, type Survey } from './survey.ts';

const noticeTo =
  ({ report }: JobContext) =>
  (message: string) =>
    report({ kind: 'notice', message });

async function survey(merge: SettledMerge, { inputs }: MergePlan, context: JobContext): Promise<Survey> {
  using device = openOneCore((await openRuntime(ON_CPU)).ggml);
  const parents = parentsOf(merge).map(({ label }) => inputNamed(inputs, label));
  return surveyInputs(device, inputNamed(inputs, merge.anchor), parents, noticeTo(context));
}

/** Makes every check of the merge itself, and writes nothing. */
export async function surveyMerge(merge: SettledMerge, context: JobContext) {
  const plan = await planMerge(merge, noticeTo(context));
  const parameters = countParameters(plan.tensors);
  return { ...(await survey(merge, plan, context)), layers: plan.config.layers, parameters };
}

/** The base's own type. Rounding to a quantised one once more is left to be asked for. */
function typeOfInputs({ donor }: MergePlan): Quantisation {
  const type = donor.weights.tensors.get(EMBEDDING)?.type;
  return type === 'f32' || type === 'bf16' ? type : 'f16';
}

export async function writeMerge(asked: Omit<MergeOrder, 'quant'> & { quant?: Quantisation }, context: JobContext) {
  const { merge, format } = asked;
  const plan = await planMerge(merge, noticeTo(context));
  const order = { ...asked, quant: asked.quant ?? typeOfInputs(plan) };
  const runtime = await openRuntime(ON_CPU);
  const advice = ropeAdvice(format, plan.rope);
  if (advice) noticeTo(context)(advice);
  if (isAdapterFormat(format)) await writeAdapterOutput(runtime, plan, order);
  else {
    const bits = QUANTISATIONS[order.quant].bits + (plainType(order.quant) ? 0 : QUANTISATIONS.f16.bits);
    const bytes = (countParameters(plan.tensors) * bits) / 8;
    await expectFreeDisk(path.dirname(path.dirname(order.out)), bytes, 'The merge', 'choose another disk with --out');
    const mixesFiles = plan.inputs.some(({ source }) => source !== at(plan.inputs, 0).source);
    const addsUp = merge.config.merge_method !== 'passthrough';
    if (addsUp && mixesFiles && plan.inputs.some(isRounded)) await survey(merge, plan, context);
    await (format === 'gguf' ? writeGgufOutput : writeFolderOutput)(runtime, plan, order, context);
  }
  return { quant: order.quant, peakMemoryBytes: 1024 * process.resourceUsage().maxRSS };
}
