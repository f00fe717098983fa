// SmolLM2-360M writes questions from real documents, and the 135M model is tuned on them.
import path from 'node:path';
import { runnerImport } from 'vite';
import { ROOT } from '../support/command.js';

const WRITER = 'HuggingFaceTB/SmolLM2-360M-Instruct';
const pages = (...names) => names.map((name) => `/usr/share/doc/debian-history/docs/${name}.en.html`);
const HISTORY = pages('detailed', 'intro', 'leaders', 'manifesto', 'releases');
/** Few enough for the writer to read them all for facts. */
const SHORT_HISTORY = pages('intro', 'leaders', 'releases');
const INSTRUCTION = 'Answer the question from the text. Reply with the answer and nothing else.';
/** Between the smoke size and the laptop's: what two processor cores can do in under an hour. */
const RECIPE_INPUTS = {
  ...{ count: 40, 'max-calls': 200, skip: ['robustness'], 'hold-out': 0.3, 'scored-rows': 20 },
  ...{ short: 192, medium: 288, long: 400, longest: 560 },
  ...{ reader: { section: 192, memory: 32 }, 'warm-up-reader': { section: 96, memory: 32 } },
  ...{ steps: 6, 'memory-steps': 3, 'max-new-tokens': 24, lr: 2e-4, reward: 'f1', 'scored-by': 'f1' },
};

export function synthesisBenchmarks({ whetstone, model, scratch }) {
  /** A method that keeps nothing ends with status 1, and that is a result too. */
  async function synth(documents, method, ...options) {
    const words = ['synth', ...documents, '--model', WRITER, '--method', method, '--device', 'cpu', ...options];
    const report = JSON.parse((await whetstone.run(...words, '--json')).stdout);
    if (report.drafts === undefined) throw new Error(report.error.message);
    const { kept, drafts, calls, seconds, rejected } = report;
    console.log(`  ${method}: ${kept} of ${drafts}, ${calls} calls, ${seconds.toFixed(0)} s`, JSON.stringify(rejected));
    return report;
  }

  return {
    async synthesis() {
      console.log("Questions on Debian's history, and the model that is tuned on them");
      const rows = await synth(HISTORY, 'simple', '--count', 70, '--out', path.join(scratch, 'simple.jsonl'));
      const asked = ['--system', INSTRUCTION, '--device', 'cpu'];
      const { run } = await whetstone.json(
        'train',
        '--model',
        model,
        '--data',
        rows.path,
        ...asked,
        '--lr',
        5e-4,
        '--batch',
        4,
        '--epochs',
        2,
        '--validation',
        0,
      );
      for (const reward of ['exact', 'f1', 'contains']) {
        const scoring = ['--data', rows.heldOutPath, '--reward', reward, '--max-new-tokens', 48, ...asked];
        const { models } = await whetstone.json('eval', '--model', model, '--model', run, ...scoring);
        console.log(`  ${reward}: ${models.map(({ score }) => score.toFixed(2)).join(' to ')}`, models[1].difference);
      }
    },

    async yields() {
      console.log("Each method's yield, on three pages of that history");
      // It reads for the facts that the others use too.
      await synth(SHORT_HISTORY, 'graph', '--count', 10, '--max-calls', 110);
      for (const method of ['fog', 'easy-to-hard', 'crawl', 'tables', 'mase', 'actions'])
        await synth(SHORT_HISTORY, method, '--count', 10, '--max-calls', 60);
    },

    async recipe() {
      console.log('QwenLong-L1.5 on a corpus of known facts, killed in its second stage of training');
      const corpus = path.join(scratch, 'known-facts');
      (await runnerImport(path.join(ROOT, 'test/support/known-facts.ts'))).module.writeKnownCorpus(corpus);
      const words = [
        ...['recipes', 'run', 'qwenlong-l1.5', '--model', model, '--writer', WRITER, '--documents', corpus],
        ...Object.entries(RECIPE_INPUTS).flatMap(([name, value]) => ['--set', `${name}=${JSON.stringify(value)}`]),
        ...['--device', 'cpu'],
      ];
      const killed = whetstone.start(...words);
      await killed.printed(/step +6\/6[^]*step +3\/6/);
      killed.signalGroup('SIGKILL');
      await killed.ended;
      const { code, stdout, stderr } = await whetstone.run(...words);
      if (code !== 0) throw new Error(stderr.slice(-4000));
      console.log(stdout);
    },
  };
}
