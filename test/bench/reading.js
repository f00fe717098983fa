// Questions over documents on the real model: what each mode finds, and its speed beside llama.cpp's own prefill.
import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { BIN } from '../support/command.js';
import { gigabytes, measure } from './measure.js';
import { bible, contracts, FACTS, planted, shipsIn } from './reading-data.js';

const CHUNK_TOKENS = 512;
const PREFILLS = 12;
/** Characters of the Bible for 4,000 and 6,000 tokens. */
const LENGTHS = { list: 15_500, whole: 23_500 };

/** Real tokens of the text, and how many a second llama.cpp reads in chunks, by the faster of its two attentions. */
async function llamaPrefill(file, text) {
  const { getLlama } = await import('node-llama-cpp');
  const llama = await getLlama({ gpu: false, build: 'never' });
  const model = await llama.loadModel({ modelPath: file, gpuLayers: 0 });
  const tokens = text.split('\n\n').flatMap((chapter) => model.tokenize(`${chapter}\n\n`));
  const rates = [];
  for (const flashAttention of [false, true]) {
    const context = await model.createContext({ contextSize: 1024, flashAttention, threads: llama.cpuMathCores });
    const sequence = context.getSequence();
    let began;
    // The first pays for memory.
    for (let chunk = 0; chunk <= PREFILLS; chunk++) {
      if (chunk === 1) began = performance.now();
      await sequence.clearHistory();
      await sequence.evaluateWithoutGeneratingNewTokens(tokens.slice(chunk * CHUNK_TOKENS, (chunk + 1) * CHUNK_TOKENS));
    }
    rates.push((1000 * PREFILLS * CHUNK_TOKENS) / (performance.now() - began));
    await context.dispose();
  }
  await model.dispose();
  await llama.dispose();
  return { tokens: tokens.length, rate: Math.max(...rates) };
}

const precisionAndRecall = (right, given, wanted) =>
  `precision ${(right / given).toFixed(2)} (${right} of ${given}), recall ${(right / wanted).toFixed(2)} (${right} of ${wanted})`;

export function readingBenchmarks({ whetstone, model, scratch, readers = [model] }) {
  function written(name, text) {
    const file = path.join(scratch, name);
    mkdirSync(path.dirname(file), { recursive: true });
    writeFileSync(file, text);
    return file;
  }
  const ask = (question, file, mode, { reader = model, flags = [] } = {}) =>
    measure(
      process.execPath,
      [BIN, 'ask', question, file, '--model', reader, '--mode', mode, '--device', 'cpu', '--json', ...flags],
      { env: whetstone.env },
    );
  const cites = ({ citations }, fact) => citations.some(({ quote }) => quote === fact);
  const yes = (holds) => (holds ? 'yes' : 'NO');

  return {
    async search() {
      console.log('Search for five facts planted in the King James Bible');
      const file = written('bible.txt', planted(bible(), FACTS));
      const first = await ask('Who was the father of Methuselah?', file, 'search');
      console.log(`  A first question, which indexes it: ${first.seconds.toFixed(1)} s`);
      for (const { depth, fact, question, answer } of FACTS) {
        const { seconds, report } = await ask(question, file, 'search');
        console.log(
          `  At ${100 * depth}%: ${seconds.toFixed(1)} s; cited: ${yes(cites(report, fact))}, among ${report.citations.length}; answered: ${yes(report.answer.includes(answer))}`,
        );
      }
    },

    async sweep() {
      const [text, { fact, reworded }] = [planted(bible(), FACTS), FACTS.find((one) => one.reworded)];
      console.log(`A sweep of the King James Bible for "${reworded}", whose answer is "${fact}"`);
      const before = await llamaPrefill(model, text);
      const { seconds, peakBytes, report } = await ask(reworded, written('bible.txt', text), 'sweep');
      console.log(`  ${report.answer}`);
      console.log(
        `  Coverage ${report.coverage}; cited: ${yes(cites(report, fact))}, among ${report.citations.length}; ${gigabytes(peakBytes)}`,
      );
      const rate = before.tokens / seconds;
      console.log(`  ${before.tokens} tokens in ${seconds.toFixed(0)} s, ${rate.toFixed(0)} a second`);
      const after = await llamaPrefill(model, text);
      console.log(
        `  llama.cpp ${before.rate.toFixed(0)} before and ${after.rate.toFixed(0)} after: ${(rate / Math.max(before.rate, after.rate)).toFixed(2)}x`,
      );
    },

    async whole() {
      console.log('Two questions on 6,000 tokens, read whole, each from a new process');
      const facts = FACTS.slice(1, 3);
      const file = written('genesis.txt', planted(bible().slice(0, LENGTHS.whole), facts));
      // The model's trial is no part of reading this text.
      await ask('What is here?', written('warm-up.txt', 'A stone is here.'), 'whole');
      const times = [];
      for (const { fact, question } of facts) {
        const { seconds, report } = await ask(question, file, 'whole');
        console.log(`  ${seconds.toFixed(1)} s; cited: ${yes(cites(report, fact))}; ${report.answer}`);
        times.push(seconds);
      }
      console.log(`  The second is ${(times[0] / times[1]).toFixed(1)}x as fast`);
    },

    async list() {
      console.log('"List every" over 30 items and 30 near misses');
      const { text, question, items } = shipsIn(bible().slice(0, LENGTHS.list));
      for (const reader of readers) {
        const { seconds, report } = await ask(question, written('ships.txt', text), 'sweep', { reader });
        const given = report.items ?? [];
        const right = items.filter((ship) => given.some((item) => item.text.includes(ship))).length;
        console.log(
          `  ${path.basename(reader)}: ${precisionAndRecall(right, given.length, items.length)}, ${seconds.toFixed(0)} s`,
        );
      }
    },

    async contracts() {
      console.log('A row for each of 40 near-identical contracts, three of which lack the clause');
      const { files, question } = contracts();
      for (const { name, text } of files) written(path.join('contracts', name), text);
      for (const reader of readers) {
        const options = { reader, flags: ['--per-file'] };
        const { seconds, report } = await ask(question, path.join(scratch, 'contracts'), 'sweep', options);
        const daysOf = (row) => files.find(({ name }) => name === row.name).days;
        const found = report.rows.filter(({ status }) => status === 'found');
        // A row is right only with the clause as its quotation, and the clause's number in its answer.
        const right = found.filter((row) =>
          [row.answer, report.citations[row.citations[0]].quote].every((text) => text.includes(`${daysOf(row)} days`)),
        );
        const flagged = report.rows.filter((row) => row.status === 'not-found' && !daysOf(row));
        console.log(
          `  ${path.basename(reader)}: ${precisionAndRecall(right.length, found.length, files.filter(({ days }) => days).length)}; ${flagged.length} of the 3 named; ${seconds.toFixed(0)} s`,
        );
      }
    },
  };
}
