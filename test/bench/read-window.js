// One long reading in a process of its own, for `long-context.js`. The job comes on standard input.
import { json } from 'node:stream/consumers';
import { openEngine } from '../../dist/electron/lab/context/open-engine.js';
import { windowPlanner } from '../../dist/electron/lab/context/planner.js';
import { isNative } from '../../dist/electron/lab/context/route.js';
import { Vocabulary } from '../../dist/electron/lab/chat/vocabulary.js';
import { openDevice } from '../../dist/electron/lab/devices/device-tasks.js';
import { readGguf } from '../../dist/native/ggml/gguf-reader.js';
import { openRuntime } from '../../dist/native/ggml/runtime.js';
import { Model } from '../../dist/native/model/model.js';
import { ranges, sum } from '../../dist/native/numbers.js';
import { dualChunkFor } from '../../dist/native/window/dual-chunk.js';
import { SPARSITY } from '../../dist/native/window/sizes.js';
import { Window } from '../../dist/native/window/window.js';

const SCORED = 1000;
const job = await json(process.stdin);
const [compute, workspace, model] = [{ useGpu: false }, { root: job.workspace }, { name: 'it', file: job.file }];
const secondsSince = (start) => (performance.now() - start) / 1000;

async function planned(tokens) {
  const plan = (await windowPlanner(workspace, model, { device: 'cpu', ...job.options })).plan(tokens);
  if (plan.refusal) throw new Error(plan.refusal);
  return { plan, engine: await openEngine(workspace, model, compute, plan.route) };
}

const JOBS = {
  count: async () => ({ count: (await Vocabulary.open(job.file, compute)).encode(job.text).length }),

  /** The loss of the text's last tokens. */
  async ours() {
    const { plan, engine } = await planned(job.tokens);
    const [tokens, start] = [engine.vocabulary.encode(job.text).slice(0, job.tokens), performance.now()];
    const scores = [];
    // llama.cpp's binding keeps the whole vocabulary's probabilities for each token.
    for (const part of ranges(SCORED, isNative(plan.route) ? SCORED : 50)) {
      const first = tokens.length - SCORED + part.start;
      const turn = { prompt: tokens.slice(0, first), reply: tokens.slice(first, first + part.length) };
      scores.push(...(await engine.logProbabilities(turn)));
    }
    return { loss: -sum(scores) / SCORED, readSeconds: secondsSince(start), plan };
  },

  /** Its prefill alone, by whichever attention is faster between tokens 2,048 and 3,072. */
  async llama() {
    const { llama, threads } = await openRuntime(compute);
    const loaded = await llama.loadModel({ modelPath: job.file, gpuLayers: 0 });
    const tokens = loaded.tokenize(job.text).slice(0, job.tokens);
    async function timed(flashAttention, from, to) {
      const context = await loaded.createContext({ contextSize: to + 256, flashAttention, threads });
      const sequence = context.getSequence();
      if (from) await sequence.evaluateWithoutGeneratingNewTokens(tokens.slice(0, from));
      const start = performance.now();
      await sequence.evaluateWithoutGeneratingNewTokens(tokens.slice(from, to));
      const seconds = secondsSince(start);
      await context.dispose();
      return seconds;
    }
    const flash = (await timed(true, 2048, 3072)) < (await timed(false, 2048, 3072));
    return { flash, readSeconds: await timed(flash, 0, tokens.length) };
  },

  /** Which sentences are completed when even the cue sees only the first tokens and the latest. */
  async sliding() {
    const { cues, keys } = job;
    const vocabulary = await Vocabulary.open(job.file, compute);
    const network = new Model(await openDevice(compute), await readGguf(job.file), { transposedCopies: false });
    const near = { forcedDistances: keys, least: { columns: 0, distances: 0 }, recall: 0 };
    const text = vocabulary.encode(job.text);
    const settings = { capacity: text.length + 1024, cacheType: 'f16', dualChunk: dualChunkFor(8192) };
    const window = new Window(network, { ...settings, sparsity: { ...SPARSITY, ...(keys && near) } });
    const start = text.length - (text.length % 64) - 256;
    await window.read(text.slice(0, start));
    const completed = [];
    for (const [cue, ending] of cues) {
      const [opening, wanted] = [vocabulary.encode(`\n\n${cue}`), vocabulary.encode(ending)];
      const cued = [...text.slice(0, start + 256 - opening.length - wanted.length), ...opening, ...wanted];
      window.tokens.length = start;
      const scores = await window.score(cued, cued.length - wanted.length);
      completed.push(scores.every((score) => score > Math.log(0.5)));
    }
    return { completed };
  },
};

const result = await JOBS[job.kind]();
console.log(JSON.stringify({ ...result, peakMemoryBytes: 1024 * process.resourceUsage().maxRSS }));
process.exit(0);
