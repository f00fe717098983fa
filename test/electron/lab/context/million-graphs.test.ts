// The real window of the catalogue's models at a million tokens, on a device that holds and computes nothing.
import { expect, test } from 'vitest';
import { pacingOf, withSpare } from '../../../../electron/lab/context/costs.ts';
import { CATALOGUE } from '../../../../electron/lab/models/catalogue.ts';
import { configOf, plannedLayout } from '../../../../electron/lab/models/layout.ts';
import { asRead } from '../../../../native/ggml/gguf-writer.ts';
import { orderGraph } from '../../../../native/ggml/graph.ts';
import { byteSize } from '../../../../native/ggml/tensor-types.ts';
import { configMetadata } from '../../../../native/model/config.ts';
import { Model } from '../../../../native/model/model.ts';
import { levelOf } from '../../../../native/window/budgets.ts';
import { SPARSITY } from '../../../../native/window/sizes.ts';
import { Window } from '../../../../native/window/window.ts';
import { refusedNodes } from '../../../support/device-rules.ts';

const MILLION = 2 ** 20;
const attention = new Float32Array(MILLION).map((_, key) => (key * 0.618) % 1);

function emptyDevice(onGraph) {
  const download = (_, into) => into.set(attention.subarray(0, into.length));
  const ggml = new Proxy({ download, bufferBase: () => 0n }, { get: (own, name) => own[name] ?? (() => 1) });
  const run = (statements) => onGraph(orderGraph(statements, () => false));
  return { ggml, run, info: { backend: 'metal' }, supports: () => true, newBuffer: () => 1, freeBuffer() {} };
}

/** Every layer has the same graphs, so one stands for all. */
function blankWeights({ heads, keyHeads, headSize, width, mlpWidth }) {
  const sizes = { heads, keyHeads, headSize, width, mlpWidth, layers: 1, vocabulary: 152_064, contextLength: MILLION };
  const { dimensions, tensors } = plannedLayout({ architecture: 'qwen2', ...sizes }, false, 'q4_k_m');
  const blanks = tensors.map((tensor) => [tensor.name, { ...tensor, readRows: () => new Uint8Array() }]);
  return { label: 'It', metadata: asRead(configMetadata(configOf(dimensions))), tensors: new Map(blanks) };
}

const native = CATALOGUE.reading.filter(({ traits }) => traits.runsNatively);

test.each([
  [native[0].name, 'f16', native[0].traits],
  [native[1].name, 'q4_0', native[1].traits],
])('%s with a cache of %s has no tensor that a GPU cannot index', async (_, cacheType, traits) => {
  const [refused, stop] = [[], new AbortController()];
  let [largest, gathered] = [0, 0];
  const device = emptyDevice((nodes) => {
    refused.push(...refusedNodes(nodes));
    for (const { tensor, sources } of nodes) {
      largest = Math.max(largest, byteSize(tensor.type, tensor.shape));
      // The batch's other spans repeat the first.
      if (tensor.op === 'GET_ROWS' && sources[0].shape[1] >= MILLION && ++gathered === 200) stop.abort();
    }
  });
  using model = new Model(device, blankWeights(traits), { transposedCopies: false });
  const start = MILLION - SPARSITY.batch(MILLION);
  const half = SPARSITY.most(start) / 2;
  const budgets = {
    [levelOf(start)]: Array.from({ length: traits.heads }, () => ({ columns: half, distances: half })),
  };
  const pacing = pacingOf(traits, { extend: 'dca', sparse: true });
  using window = new Window(model, { ...pacing, capacity: withSpare(MILLION), cacheType, budgets });
  const text = new Array(MILLION).fill(0);

  window.tokens.length = start;
  await expect(window.read(text, { signal: stop.signal })).rejects.toThrow(/abort/);
  for (const unread of [512, 1]) {
    window.tokens.length = MILLION - unread;
    await window.read(text, { dense: true });
  }
  await window.next();
  expect(refused).toEqual([]);
  // Bytes, which some kernels count in 32 bits too.
  expect(largest).toBeGreaterThan(2 ** 28);
  expect(largest).toBeLessThan(2 ** 31);
});
