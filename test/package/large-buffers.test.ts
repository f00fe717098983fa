// Electron's allocator ends a process that asks it for over 1 GiB, so these pass only on the Node that the app carries.
import { execFileSync } from 'node:child_process';
import { statSync } from 'node:fs';
import { afterAll, expect, test } from 'vitest';
import { bytesOf } from '../../native/ggml/quantise.ts';
import { readWhole } from '../../native/ggml/tensor-source.ts';
import { fillUniform, seededRandom } from '../../native/random.ts';
import { COLOURS, dataFile } from '../support/lessons.ts';
import { tinyGguf } from '../support/tiny-models.ts';
import { launch, resultOf, serviceOf } from './packaged-app.ts';

const GIB = 2 ** 30;

const app = await launch();
const api = await serviceOf(app);
afterAll(() => app.close());

// Greedy, since a random model that samples may end its reply at any token.
const ASKED = { device: 'cpu', messages: [{ role: 'user', content: 'sky' }], maxNewTokens: 4, temperature: 0 };
const chat = (model) => resultOf(api.chat({ model, ...ASKED }));

/**
 * One layer, since each has a buffer of its own: a tiny model's, with its sizes multiplied by 64. The numbers repeat,
 * since drawing 277 million takes long.
 */
function largeModel() {
  const sizes = { layers: 1, width: 64, mlpWidth: 320, heads: 16, keyHeads: 8, headSize: 2, vocabulary: 288 };
  const noise = bytesOf(fillUniform(new Float32Array(100_003), 0.03, seededRandom(1)));
  const change = (tensor) => {
    const shape = tensor.shape.map((size) => (size === sizes.vocabulary ? size : 64 * size));
    const pattern = shape.length > 1 ? noise : readWhole(tensor);
    return { ...tensor, shape, readRows: ({ length }) => Buffer.alloc(4 * shape[0] * length, pattern) };
  };
  return tinyGguf({ sizes, change, settings: { hidden_size: 4096, intermediate_size: 20_480, head_dim: 128 } });
}

async function largestWorkerBytes() {
  const processes = await app.evaluate(({ app }) => app.getAppMetrics());
  const service = processes.find(({ name }) => name === 'Whetstone Service');
  const kibibytes = execFileSync('ps', ['-o', 'rss=', '--ppid', String(service.pid)], { encoding: 'utf8' });
  return 1024 * Math.max(...kibibytes.trim().split('\n').map(Number));
}

test('the packaged app chats with a KV cache over 1 GiB', async () => {
  // Keys and values take 768 KiB a token, which is 1.5 GiB in a context of 2,048.
  const sizes = { layers: 32, width: 32, heads: 48, keyHeads: 48, headSize: 128 };
  const model = await tinyGguf({ sizes, quant: 'q8_0' });
  expect(await chat(model)).toMatchObject({ tokens: 4 });
  // The weights take 27 MB and llama.cpp zeroes its cache, so this shows that the cache was not made smaller.
  expect(await largestWorkerBytes()).toBeGreaterThan(1.5 * GIB);
});

test('the packaged app trains a model over 1 GiB, and chats with the result', async () => {
  const model = await largeModel();
  expect(statSync(model).size).toBeGreaterThan(GIB);
  // llama.cpp maps its weights from the file; training is what puts them in a buffer.
  const recipe = { model, data: dataFile(COLOURS), steps: 1, batch: 2, validation: 0, device: 'cpu' };
  const { run, status, steps } = await resultOf(api.runs.train(recipe));
  expect({ status, steps }).toEqual({ status: 'completed', steps: 1 });
  expect((await chat(run)).tokens).toBeGreaterThan(0);
});
