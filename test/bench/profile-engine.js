// Where a warm step of each kind of work spends its time: node profile-engine.js MODEL.gguf [WORK,WORK] [portable]
import { generate } from '../../dist/native/generate/generate.js';
import { Device, listDevices } from '../../dist/native/ggml/device.js';
import { readGguf } from '../../dist/native/ggml/gguf-reader.js';
import { openRuntime } from '../../dist/native/ggml/runtime.js';
import { Model } from '../../dist/native/model/model.js';
import { randomAdapter } from '../../dist/native/model/random-model.js';
import { sum } from '../../dist/native/numbers.js';
import { seededRandom } from '../../dist/native/random.js';
import { candidatePlans } from '../../dist/native/train/plan.js';
import { likelihood, Trainer } from '../../dist/native/train/trainer.js';
import { Window } from '../../dist/native/window/window.js';
import { instrumented } from './operations.js';

const [file, only = 'sft,rl,decoding,reading', portable] = process.argv.slice(2);
const runtime = await openRuntime({ useGpu: false });
const { ggml, tally } = instrumented(runtime);
const device = new Device({ ...runtime, ggml }, listDevices(runtime).at(-1), { portable: Boolean(portable) });
const weights = await readGguf(file);
const { needsTransposes } = device;
const network = new Model(device, weights, { transposedCopies: needsTransposes });
const { config } = network;
const adapter = randomAdapter(config, 16, 0.005);
const backend = portable ? 'metal' : 'cpu';
const [plan] = candidatePlans({ weights, config, targets: adapter.targets, backend, needsTransposes });
const trainer = new Trainer(network, adapter, plan);

const random = seededRandom(1);
const text = (length) => Int32Array.from({ length }, () => 1000 + Math.floor(random() * 9000));
const update = (rows) => trainer.step(likelihood(rows), { learningRate: 1e-6, weightDecay: 0, maxGradientNorm: 1 });
const replies = (prompts, maxNewTokens) =>
  generate(
    { network, adapter: trainer.live, plan: { ...plan, cacheTokens: 8192 } },
    prompts.map((prompt, seed) => ({ prompt, maxNewTokens, random: seededRandom(seed), steer: () => [] })),
    { temperature: 1.5, topP: 1 },
  );

/** `steps` is what the counts are divided by. */
const WORK = {
  sft: {
    title: 'An SFT step on 512 tokens',
    run: () => update([{ tokens: text(513), mask: new Uint8Array(513).fill(1, 257) }]),
  },
  rl: {
    title: 'An RL step: 8 replies of 16 tokens to one prompt of 500',
    run: async () => update(await replies(Array(8).fill(text(500)), 16)),
  },
  decoding: {
    title: 'A token of each of 8 replies of 64',
    steps: 64,
    run: () =>
      replies(
        Array.from({ length: 8 }, () => text(2)),
        64,
      ),
  },
  reading: {
    title: 'Reading 2,048 tokens in a long window',
    async run() {
      const window = new Window(network, { capacity: 2048, cacheType: 'f16' });
      await window.read([...text(2048)]);
      window[Symbol.dispose]();
    },
  },
};

for (const { title, run, steps = 1 } of only.split(',').map((name) => WORK[name])) {
  // The first pass pays for memory and for compiling.
  await run();
  const { byOperation } = await tally(run, { apart: true });
  const { graphs, transfers, bytes, device: inGraphs, host } = await tally(run);
  const entries = Object.entries(byOperation).sort(([, a], [, b]) => b.seconds - a.seconds);
  const [seconds, count] = ['seconds', 'count'].map((field) => sum(entries.map(([, entry]) => entry[field])));
  const each = (total, digits = 0) => (total / steps).toFixed(digits);
  console.log(`${title}: ${each(1000 * inGraphs, 1)} ms in graphs and ${each(1000 * host, 1)} ms outside`);
  console.log(
    `  ${each(graphs, 1)} graphs, ${each(count)} operations, ${each(transfers)} transfers of ${each(bytes / 1e6, 2)} MB`,
  );
  for (const [name, entry] of entries.filter(([, one]) => one.seconds > seconds / 200)) {
    const rate = entry.work ? `${(entry.work / entry.seconds / 1e9).toFixed(0)} GFLOP/s` : '';
    const share = `${((100 * entry.seconds) / seconds).toFixed(1)}%`;
    console.log(`  ${share.padStart(6)}  ${name.padEnd(22)} ${each(entry.count).padStart(6)} times  ${rate}`);
  }
}
