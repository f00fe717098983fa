// One timing in a process of its own, for `speed.js`. The job comes on standard input.
import { writeFile } from 'node:fs/promises';
import { json } from 'node:stream/consumers';
import { generate } from '../../dist/native/generate/generate.js';
import { Device, listDevices } from '../../dist/native/ggml/device.js';
import { readGguf } from '../../dist/native/ggml/gguf-reader.js';
import { store } from '../../dist/native/ggml/ops.js';
import { Pool } from '../../dist/native/ggml/pool.js';
import { mixRows, mulMat } from '../../dist/native/ggml/products.js';
import { quantise } from '../../dist/native/ggml/quantise.js';
import { openRuntime } from '../../dist/native/ggml/runtime.js';
import { encodeAdapter } from '../../dist/native/model/adapter-gguf.js';
import { linearShapes, readConfig } from '../../dist/native/model/config.js';
import { LiveAdapter } from '../../dist/native/model/live-adapter.js';
import { Model } from '../../dist/native/model/model.js';
import { randomAdapter } from '../../dist/native/model/random-model.js';
import { sum } from '../../dist/native/numbers.js';
import { fillUniform, seededRandom } from '../../dist/native/random.js';
import { scoringPlan } from '../../dist/native/train/plan.js';
import { openLlama } from './llama-decode.js';

const job = await json(process.stdin);
const runtime = await openRuntime({ useGpu: false });
const openCpu = () => new Device(runtime, listDevices(runtime).at(-1));
const now = () => performance.now() / 1000;
const random = seededRandom(1);
/** They share nothing, so that the tree of tokens saves no work. */
const texts = (length) =>
  Array.from({ length: job.replies }, () => Array.from({ length }, () => 1000 + Math.floor(random() * 9000)));
const adapterFor = async () => randomAdapter(readConfig(await readGguf(job.file)), 16, 0.005);

/** From when every reply has its first token, which ends the reading of the prompts, to the last token. */
function stopwatch() {
  let [begun, began, tokens] = [0, 0, 0];
  return {
    note(length) {
      if (begun === job.replies) tokens++;
      else if (length === 1 && ++begun === job.replies) began = now();
    },
    result: () => ({ tokensPerSecond: tokens / (now() - began) }),
  };
}

const JOBS = {
  /** The best rate of float products that fit the caches. */
  peak() {
    const device = openCpu();
    const rates = [
      [64, 192, 1536],
      [64, 384, 768],
      [512, 512, 768],
    ].map(([rows, depth, columns]) => {
      const pool = new Pool(device);
      const [a, b, result] = [
        [rows, depth],
        [depth, columns],
        [rows, columns],
      ].map((shape) => pool.declare('f32', shape));
      pool.commit();
      for (const operand of [a, b]) operand.write(fillUniform(operand.read(), 1, random));
      const [work, seconds] = [2 * rows * depth * columns, []];
      const repeats = Math.ceil(1e10 / work);
      const recording = device.record(Array.from({ length: repeats }, () => store(result, mixRows(a, b))));
      for (let pass = 0; pass < 10; pass++) {
        const began = now();
        recording.run();
        seconds.push(now() - began);
      }
      return (repeats * work) / Math.min(...seconds);
    });
    return { flops: Math.max(...rates) };
  },

  /** The time of all layers' products with the projections of one input as one matrix, over that with each by itself. */
  async fusion() {
    const [device, config] = [openCpu(), readConfig(await readGguf(job.file))];
    const shapes = linearShapes(config);
    const record = (groups) => {
      const pool = new Pool(device);
      const products = groups.map((names) => {
        const [inputs, outputs] = [shapes[names[0]][0], sum(names.map((name) => shapes[name][1]))];
        return {
          matrices: Array.from({ length: config.layers }, () => pool.declare('q8_0', [inputs, outputs])),
          x: pool.declare('f32', [inputs, job.tokens]),
          y: pool.declare('f32', [outputs, job.tokens]),
        };
      });
      pool.commit();
      for (const { matrices, x } of products) {
        const [inputs, outputs] = matrices[0].shape;
        const bytes = quantise(
          runtime.ggml,
          'q8_0',
          fillUniform(new Float32Array(inputs * outputs), 1, random),
          inputs,
        );
        for (const matrix of matrices) matrix.write(bytes);
        x.write(fillUniform(x.read(), 1, random));
      }
      const layer = (_, index) => products.map(({ matrices, x, y }) => store(y, mulMat(matrices[index], x)));
      return device.record(Array.from({ length: config.layers }, layer).flat());
    };
    const fused = [['attn_q', 'attn_k', 'attn_v'], ['attn_output'], ['ffn_gate', 'ffn_up'], ['ffn_down']];
    const [together, apart] = [fused, fused.flat().map((name) => [name])].map(record);
    const secondsOf = (graph) => {
      const began = now();
      graph.run();
      return now() - began;
    };
    return Array.from({ length: job.passes }, () => secondsOf(together) / secondsOf(apart));
  },

  async ours() {
    const device = openCpu();
    const network = new Model(device, await readGguf(job.file), { transposedCopies: false });
    const adapter = job.adapterFile && new LiveAdapter(device, await adapterFor());
    const watch = stopwatch();
    const requests = texts(job.prompt).map((prompt, seed) => ({
      ...{ prompt: Int32Array.from(prompt), maxNewTokens: job.tokens, random: seededRandom(seed) },
      steer: ({ length }) => watch.note(length) ?? [],
    }));
    const plan = { ...scoringPlan('cpu'), cacheTokens: job.replies * (job.prompt + job.tokens) };
    await generate({ network, adapter, plan }, requests, { temperature: 1, topP: 1 });
    return watch.result();
  },

  async llama() {
    if (job.adapterFile) await writeFile(job.adapterFile, encodeAdapter(await adapterFor(), {}));
    const decode = openLlama(runtime, job);
    decode(texts(job.prompt));
    const began = now();
    for (let step = 1; step < job.tokens; step++) decode(texts(1));
    return { tokensPerSecond: (job.replies * (job.tokens - 1)) / (now() - began) };
  },
};

console.log(JSON.stringify(await JOBS[job.kind]()));
process.exit();
