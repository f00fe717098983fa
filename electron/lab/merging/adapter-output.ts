// Adapters of one base as one adapter. Their ranks are put side by side: adding A's and B's would make cross terms.
import { rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { openOneCore } from '../../../native/ggml/device.ts';
import type { Runtime } from '../../../native/ggml/runtime.ts';
import { encodeAdapter } from '../../../native/model/adapter-gguf.ts';
import { Adapter } from '../../../native/model/adapter.ts';
import { ropeMetadata } from '../../../native/model/retuned-rope.ts';
import { at, norm, sum } from '../../../native/numbers.ts';
import { habitsMetadata } from '../chat/habits.ts';
import { UsageError } from '../errors.ts';
import { exportPeft } from '../export/peft-task.ts';
import { hfName } from '../models/convert/hf-names.ts';
import { divisorOf } from './arithmetic/task-vectors.ts';
import { configYaml } from './config-file.ts';
import { RECIPE_FILE } from './folder-output.ts';
import { RECIPE_KEY } from './gguf-output.ts';
import { readFactors } from './operand.ts';
import type { MergeOrder } from './order.ts';
import type { MergePlan, PlannedTensor } from './plan.ts';

const ROUNDING = 1e-6;

/** What each operand is multiplied by. */
function sharesOf({ name, rule }: PlannedTensor): readonly number[] {
  if (rule.kind === 'task-vectors') {
    const weights = rule.vectors.map(({ weight }) => weight);
    const shares = weights.map((weight) => (rule.lambda * weight) / divisorOf(weights, rule.normalize));
    return [1 - sum(shares), ...shares];
  }
  if (rule.kind === 'sum' && Math.abs(sum(rule.factors) - 1) < ROUNDING) return rule.factors;
  throw new UsageError(
    `The weights of ${hfName(name)} do not add up to 1, so the base itself would change; normalise them, or write a whole model.`,
  );
}

function stackAdapters({ ggml }: Runtime, { tensors, config }: MergePlan): Adapter {
  const changed = tensors.flatMap((tensor) => {
    const shares = sharesOf(tensor);
    const parts = tensor.operands.flatMap(({ label, lora }, index) =>
      lora && shares[index] ? [{ label, lora, share: at(shares, index) }] : [],
    );
    const rank = sum(parts.map(({ lora }) => lora.target.rank));
    return parts[0] ? [{ target: { ...parts[0].lora.target, rank }, parts }] : [];
  });
  if (changed.length === 0) throw new UsageError('These weights leave nothing of any adapter; raise one.');
  const targets = changed.map(({ target }) => target);
  const adapter = new Adapter(config.architecture, targets, Math.max(...targets.map(({ rank }) => rank)));
  using device = openOneCore(ggml);
  for (const [index, { target, down, up }] of adapter.factors().entries()) {
    let filled = 0;
    for (const { label, lora, share } of at(changed, index).parts) {
      const own = readFactors(device, lora);
      if (!Number.isFinite(norm(own.down) + norm(own.up)))
        throw new Error(`${label} has values that are not numbers in ${hfName(target.name)}; train it again.`);
      const factor = (share * lora.scale) / adapter.scaleOf(target);
      down.set(own.down, filled * target.inputs);
      up.set(
        own.up.map((value) => factor * value),
        filled * target.outputs,
      );
      filled += lora.target.rank;
    }
  }
  return adapter;
}

export async function writeAdapterOutput(runtime: Runtime, plan: MergePlan, { merge, format, out }: MergeOrder) {
  const recipe = configYaml(merge.config);
  const adapterFile = format === 'peft' ? `${out}.gguf` : out;
  const metadata = { ...habitsMetadata(merge.habits), ...ropeMetadata(plan.rope), [RECIPE_KEY]: recipe };
  await writeFile(adapterFile, encodeAdapter(stackAdapters(runtime, plan), metadata));
  if (format !== 'peft') return;
  const { source: file, origin: source } = plan.donor;
  await exportPeft({ model: { file, source, adapterFile, habits: merge.habits, rope: plan.rope }, out });
  await writeFile(path.join(out, RECIPE_FILE), recipe);
  await rm(adapterFile);
}
