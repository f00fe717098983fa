// The memory agent's recipe, on licences, and then each way of reading on facts planted in far longer, other text.
import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { bible } from './reading-data.js';

const TRAINING_TEXTS = '/usr/share/common-licenses';
/** The recipe was tuned on other seeds. */
const TEST = { rows: 40, tokens: 2500, seed: 1 };
/** An untrained model rambles to its limit twice over each section, so it is given few rows. */
const UNTRAINED_ROWS = 4;

export function readerBenchmarks({ whetstone, model, scratch }) {
  const data = path.join(scratch, 'planted.jsonl');

  async function plant() {
    const text = path.join(scratch, 'unplanted.txt');
    writeFileSync(text, bible());
    const flags = Object.entries(TEST).flatMap(([name, value]) => [`--${name}`, value]);
    await whetstone.json('plant', text, ...flags, '--own', 0, '--out', data);
  }

  async function score(reader, mode, limit = TEST.rows) {
    const began = performance.now();
    const flags = ['--mode', mode, '--reward', 'contains', '--limit', limit, '--device', 'cpu'];
    const { present, absent } = (await whetstone.json('eval', '--model', reader, '--data', data, ...flags)).reading;
    const seconds = (performance.now() - began) / 1000 / limit;
    console.log(
      `  ${mode}: ${Math.round(present.score * present.rows)} of ${present.rows} right; ${absent.falseAnswers} of ${absent.rows} answered without the fact; ${seconds.toFixed(0)} s a row`,
    );
  }

  return {
    async modes() {
      console.log(`Each mode, untrained, on facts planted in ${TEST.tokens} tokens of the Bible`);
      await plant();
      for (const mode of ['search', 'sweep', 'whole']) await score(model, mode);
      await score(model, 'memory', UNTRAINED_ROWS);
    },

    async reader() {
      console.log(`The reader's recipe on Debian's licences, then ${TEST.tokens} tokens of the Bible`);
      const recipe = ['--agent', 'memory', '--documents', TRAINING_TEXTS, '--device', 'cpu'];
      const { run, seconds } = await whetstone.json('train', '--model', model, ...recipe);
      const lengthsIn = (file) =>
        readFileSync(file, 'utf8')
          .trim()
          .split('\n')
          .map((line) => JSON.parse(line).context.length);
      await plant();
      const longest = Math.max(...lengthsIn(path.join(whetstone.env.WHETSTONE_HOME, 'runs', run, 'planted.jsonl')));
      const times = Math.min(...lengthsIn(data)) / longest;
      console.log(`  Trained in ${seconds.toFixed(0)} s; each test is at least ${times.toFixed(1)}x its longest text`);
      await score(run, 'memory');
    },
  };
}
