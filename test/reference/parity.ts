import path from 'node:path';
import { exportPeft } from '../../electron/lab/export/peft-task.ts';
import { readSafetensors } from '../../electron/lab/models/safetensors.ts';
import { dequantise } from '../../native/ggml/quantise.ts';
import { readWhole } from '../../native/ggml/tensor-source.ts';
import { encodeAdapter } from '../../native/model/adapter-gguf.ts';
import { Adapter } from '../../native/model/adapter.ts';
import { runtime } from '../support/engine.ts';
import { bytesOfPieces, scratchFile, scratchFolder } from '../support/scratch.ts';
import { askPeer } from './peers.js';

export const valuesOf = (tensor) => dequantise(runtime.ggml, tensor.type, readWhole(tensor));

const tensorsIn = async (file) =>
  new Map((await readSafetensors(file)).map((tensor) => [tensor.name, valuesOf(tensor)]));

async function asPeftFolder(file, adapter) {
  const adapterFile = scratchFile('adapter.gguf', bytesOfPieces(encodeAdapter(adapter)));
  const out = path.join(scratchFolder(), 'peft');
  await exportPeft({ model: { file, adapterFile, source: 'base', habits: {} }, out });
  return out;
}

/** A vector in the adapter's layout, under PEFT's names and in its order. */
export async function inPeftLayout(file, { architecture, targets, alpha }, vector) {
  const holder = new Adapter(architecture, targets, alpha);
  holder.parameters.set(vector);
  return tensorsIn(path.join(await asPeftFolder(file, holder), 'adapter_model.safetensors'));
}

/** PEFT's results for our adapter, which reaches it through our own export. */
export async function peftGradients(folder, file, adapter, batch) {
  const out = path.join(scratchFolder(), 'results.safetensors');
  const rows = batch.map(({ tokens, mask }) => ({ tokens: [...tokens], mask: [...mask] }));
  const { loss } = await askPeer('gradients', { folder, adapter: await asPeftFolder(file, adapter), batch: rows, out });
  const gradients = await tensorsIn(out);
  const logits = gradients.get('logits');
  gradients.delete('logits');
  return { loss, logits, gradients };
}

/** What TRL's own loss makes of our samples, under each of the settings. */
export async function trlGradients(folder, file, adapter, samples, methods) {
  const out = scratchFolder();
  const rollouts = samples.map(({ tokens, mask, promptLength, advantage, old }) => {
    const scores = [...old];
    const written = [...mask.subarray(promptLength)];
    return {
      ...{
        prompt: [...tokens.subarray(0, promptLength)],
        reply: [...tokens.subarray(promptLength)],
        advantage,
        written,
      },
      old: written.map((own) => (own ? scores.shift() : 0)),
    };
  });
  const losses = await askPeer('policy_gradients', {
    folder,
    adapter: await asPeftFolder(file, adapter),
    rollouts,
    methods,
    out,
  });
  return Promise.all(
    losses.map(async (loss, index) => ({ loss, gradients: await tensorsIn(path.join(out, `${index}.safetensors`)) })),
  );
}

/** Printed, so that a run gives the figures for the docs. */
export function record(what, value) {
  console.log(`${what}: ${value.toPrecision(value > 0.9 && value <= 1 ? 6 : 2)}`);
  return value;
}
