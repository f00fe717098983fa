// Whole processes of ours and of TRL, one after the other on the same rows. Run it on an otherwise idle machine.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { availableParallelism, cpus, tmpdir } from 'node:os';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { python, realFolder, realGguf } from '../reference/peers.js';
import { BIN, ROOT, whetstoneIn } from '../support/command.js';
import { longContextBenchmarks } from './long-context.js';
import { gigabytes, measure } from './measure.js';
import { mergingBenchmarks } from './merging.js';
import { readerBenchmarks } from './reader.js';
import { readingBenchmarks } from './reading.js';
import { reinforcementBenchmarks } from './reinforcement.js';
import { researchBenchmarks } from './research.js';
import { operationsOfRow, qwenShape, shareOfPeak, speedBenchmarks } from './speed.js';
import { servingBenchmarks } from './serving.js';
import { synthesisBenchmarks } from './synthesis.js';

const LEAST_SECONDS = 60;
const WORDS = 'time year way day man world life hand part child eye place work week case point number group'.split(' ');

const { values: options } = parseArgs({
  options: {
    sections: { type: 'string' },
    only: { type: 'string', default: 'unshared,qwen,decoding,short,long,grpo,merge' },
    readers: { type: 'string' },
    workspace: { type: 'string' },
    judge: { type: 'string', default: 'HuggingFaceTB/SmolLM2-1.7B-Instruct' },
  },
});
const fromCaller = (...place) => path.resolve(process.env.INIT_CWD ?? '.', ...place);
const scratch = mkdtempSync(path.join(tmpdir(), 'whetstone-bench-'));
process.on('exit', () => rmSync(scratch, { recursive: true, force: true }));
const whetstone = whetstoneIn(options.workspace ? fromCaller(options.workspace) : scratch);
const model = await realGguf();
await whetstone.json('doctor', '--device', 'cpu');

const off = (estimate, actual) => `${estimate >= actual ? '+' : ''}${Math.round(100 * (estimate / actual - 1))}%`;
const turn = (role, content) => ({ role, content });

let state = 1;
/** Each of these words is one token. */
const words = (count) =>
  Array.from({ length: count }, () => WORDS[(state = (state * 48_271) % 2_147_483_647) % WORDS.length]).join(' ');

/** Half prompt and half reply, once cut to `length`. Its own system message keeps the template's from being shared. */
const unsharedRow = (length) => ({
  messages: [turn('system', words(8)), turn('user', words(length / 2 - 22)), turn('assistant', words(length))],
});

function dataFile(name, rows) {
  const file = path.join(scratch, `${name}.jsonl`);
  writeFileSync(file, rows.map((row) => JSON.stringify(row)).join('\n'));
  return file;
}

async function ours({ file = model, rows, batch, epochs, maxLength }) {
  const data = dataFile('rows', rows);
  const settings = {
    model: file,
    data,
    batch,
    epochs,
    'max-length': maxLength,
    lr: 1e-3,
    rank: 16,
    alpha: 32,
    warmup: 0,
    validation: 0,
    device: 'cpu',
  };
  const flags = Object.entries(settings).flatMap(([name, value]) => [`--${name}`, value]);
  const result = await measure(process.execPath, [BIN, 'train', ...flags, '--json'], { env: whetstone.env });
  const { estimate, seconds, peakMemoryBytes } = result.report;
  console.log(
    `  Whetstone  ${result.seconds.toFixed(0)} s (${seconds.toFixed(0)} s of it training), ${gigabytes(result.peakBytes)}`,
  );
  console.log(
    `             its estimates were off by ${off(estimate.seconds, seconds)} in time and ${off(estimate.memoryBytes, peakMemoryBytes)} in memory`,
  );
  return result;
}

async function compare(title, given) {
  console.log(title);
  let job = given;
  let whetstones = await ours(job);
  while (whetstones.seconds < LEAST_SECONDS) {
    job = { ...job, epochs: Math.ceil((job.epochs * LEAST_SECONDS) / whetstones.report.seconds) };
    console.log(`  That is under a minute, so again with ${job.epochs} epochs.`);
    whetstones = await ours(job);
  }
  const input = JSON.stringify({ ...job, folder: job.folder ?? (await realFolder()) });
  const env = { OMP_NUM_THREADS: String(availableParallelism()), HF_HUB_OFFLINE: '1' };
  const trl = await measure(await python(), [path.join(import.meta.dirname, 'trl_sft.py')], { input, env });
  if (trl.report.steps !== whetstones.report.steps) throw new Error('The two took different numbers of steps.');
  console.log(
    `  TRL        ${trl.seconds.toFixed(0)} s (${trl.report.seconds.toFixed(0)} s of it training), ${gigabytes(trl.peakBytes)}`,
  );
  console.log(
    `  ${(trl.report.seconds / whetstones.report.seconds).toFixed(2)}x TRL's speed in training (${(trl.seconds / whetstones.seconds).toFixed(2)}x with starting up) at ${(whetstones.peakBytes / trl.peakBytes).toFixed(2)}x its peak memory`,
  );
  return {
    run: whetstones.report.run,
    epochs: job.epochs,
    seconds: { Whetstone: whetstones.report.seconds, TRL: trl.report.seconds },
  };
}

async function compareUnshared(title, count, { file, folder }) {
  const rows = Array.from({ length: count }, () => unsharedRow(512));
  // One row at a time is TRL's smallest footprint, and no slower for it.
  const job = { file, folder, rows, batch: 4, rowsAtOnce: 1, epochs: 1, maxLength: 512 };
  const { epochs, seconds } = await compare(
    `${title}: ${count} rows of 512 tokens that share nothing, half of them trained`,
    job,
  );
  for (const [side, time] of Object.entries(seconds)) {
    const rate = (count * epochs) / time;
    const share = await shareOfPeak(rate * (await operationsOfRow(file, 512)));
    console.log(`  ${side}: ${(512 * rate).toFixed(0)} tokens/s, ${share}`);
  }
}

function shortRows() {
  const file = (name) =>
    options.sections
      ? fromCaller(options.sections, `sections-${name}.jsonl`)
      : path.join(ROOT, 'resources', 'samples', `tickets-${name}.csv`);
  const lines = readFileSync(file('train'), 'utf8').trim().split('\n');
  const pairs = options.sections
    ? lines.map((line) => JSON.parse(line)).map(({ prompt, completion }) => [prompt, completion])
    : lines.slice(1).map((line) => /^"?(.*?)"?,(\w+)$/.exec(line).slice(1));
  return {
    test: file('test'),
    rows: pairs.map(([prompt, answer]) => ({ messages: [turn('user', prompt), turn('assistant', answer)] })),
  };
}

const BENCHMARKS = {
  unshared: () => compareUnshared('SmolLM2-135M', 64, { file: model }),
  qwen: async () => compareUnshared("Qwen3-0.6B's shape", 20, await qwenShape()),
  async short() {
    const { rows, test } = shortRows();
    const title = `${rows.length} short rows (${options.sections ? 'sections' : 'the bundled sample'}), batch 8`;
    const { run } = await compare(title, { rows, batch: 8, rowsAtOnce: 8, epochs: 2, maxLength: 512 });
    console.log(
      `  Held-out accuracy ${(await whetstone.json('eval', '--model', run, '--data', test)).score.toFixed(3)}`,
    );
  },
  async long() {
    console.log('One row of 8,192 tokens, half of them trained');
    await ours({ rows: [unsharedRow(8192)], batch: 1, epochs: 1, maxLength: 8192 });
  },
  ...reinforcementBenchmarks({ whetstone, model, dataFile, words, shortRows, judge: options.judge }),
  ...speedBenchmarks({ model, scratch }),
  ...mergingBenchmarks({ whetstone, scratch }),
  ...readerBenchmarks({ whetstone, model, scratch }),
  ...researchBenchmarks({ whetstone, model, scratch }),
  ...synthesisBenchmarks({ whetstone, model, scratch }),
  ...servingBenchmarks({ whetstone, model }),
  ...longContextBenchmarks({ whetstone, model, scratch }),
  ...readingBenchmarks({ whetstone, model, scratch, readers: options.readers?.split(',') }),
};

console.log(`SmolLM2-135M-Instruct, LoRA of rank 16, on ${availableParallelism()} threads of ${cpus()[0].model}`);
// Node ends when nothing is left to wait for, even in the middle of a benchmark.
process.exitCode = 1;
for (const name of options.only.split(',')) await BENCHMARKS[name]();
process.exitCode = 0;
