import { mkdir } from 'node:fs/promises';
import path from 'node:path';
import { readGguf } from '../../../native/ggml/gguf-reader.ts';
import { bytesOf } from '../../../native/ggml/quantise.ts';
import { openRuntime } from '../../../native/ggml/runtime.ts';
import { tensorInMemory } from '../../../native/ggml/tensor-source.ts';
import { decodeAdapter, transposeValues } from '../../../native/model/adapter-gguf.ts';
import type { Factors } from '../../../native/model/adapter.ts';
import { readConfig, type ModelConfig } from '../../../native/model/config.ts';
import { at } from '../../../native/numbers.ts';
import { createAtomically, writeAtomically } from '../workspace/files.ts';
import { writeRecord } from '../workspace/records.ts';
import { originalWeights } from '../models/catalogue.ts';
import { readStoredWeights } from '../models/convert/hf-folder.ts';
import { HABITS_FILE, hfName, hfOutputOrder } from '../models/convert/hf-names.ts';
import type { ResolvedModel } from '../models/resolve.ts';
import { encodeSafetensors } from '../models/safetensors.ts';

function moduleOf({ target }: Factors): string {
  const name = target.name.startsWith('blk.') && hfName(target.name);
  if (!name) throw new Error(`The adapter changes ${target.name}, which PEFT cannot be given; export it as lora-gguf.`);
  return name.replace(/\.weight$/, '');
}

function peftTensors(config: ModelConfig, factors: Factors) {
  const { name, inputs, outputs, rank } = factors.target;
  const order = hfOutputOrder(config, name) ?? ((output) => output);
  const byOutput = transposeValues(factors.up, outputs);
  const up = new Float32Array(byOutput.length);
  for (let output = 0; output < outputs; output++) {
    up.set(byOutput.subarray(output * rank, (output + 1) * rank), order(output) * rank);
  }
  const prefix = `base_model.model.${moduleOf(factors)}`;
  return [
    tensorInMemory({ name: `${prefix}.lora_A.weight`, type: 'f32', shape: [inputs, rank] }, bytesOf(factors.down)),
    tensorInMemory({ name: `${prefix}.lora_B.weight`, type: 'f32', shape: [rank, outputs] }, bytesOf(up)),
  ];
}

/** Writes a folder that PEFT's `from_pretrained` loads. */
export async function exportPeft({
  model,
  out,
}: {
  model: Omit<ResolvedModel, 'name'> & { adapterFile: string };
  out: string;
}) {
  const { ggml } = await openRuntime({ useGpu: false });
  const base = await readStoredWeights(model.file);
  const config = readConfig(base);
  const adapter = decodeAdapter(ggml, await readGguf(model.adapterFile), base);
  const factors = adapter.factors();
  const rank = at(adapter.targets, 0).rank;
  const otherRanks = factors.filter(({ target }) => target.rank !== rank);
  const pattern = (valueOf: (target: Factors['target']) => number) =>
    Object.fromEntries(otherRanks.map((pair) => [moduleOf(pair), valueOf(pair.target)]));
  const kinds = [...new Set(factors.map((pair) => moduleOf(pair).replace(/.*\./, '')))];
  const settings = {
    peft_type: 'LORA',
    task_type: 'CAUSAL_LM',
    base_model_name_or_path: originalWeights(model.source),
    r: rank,
    lora_alpha: adapter.alpha || rank,
    rank_pattern: pattern((target) => target.rank),
    alpha_pattern: pattern((target) => adapter.alpha || target.rank),
    lora_dropout: 0,
    bias: 'none',
    inference_mode: true,
    target_modules: kinds.length * config.layers === factors.length ? kinds : factors.map(moduleOf),
  };
  await createAtomically(out, async (folder) => {
    await mkdir(folder);
    const tensors = factors.flatMap((pair) => peftTensors(config, pair));
    await writeAtomically(path.join(folder, 'adapter_model.safetensors'), encodeSafetensors(tensors));
    await writeAtomically(path.join(folder, 'adapter_config.json'), `${JSON.stringify(settings, null, 2)}\n`);
    await writeRecord(path.join(folder, HABITS_FILE), {
      checkpoint: model.checkpoint,
      rope: model.rope,
      ...model.habits,
    });
  });
}
