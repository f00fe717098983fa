// Past the trained length: loss, speed beside llama.cpp, distant facts, and the memory of a million tokens.
import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { readEncodedMetadata } from '../../dist/native/ggml/gguf-reader.js';
import { encodeGguf } from '../../dist/native/ggml/gguf-writer.js';
import { openRuntime } from '../../dist/native/ggml/runtime.js';
import { configMetadata } from '../../dist/native/model/config.js';
import { randomWeights } from '../../dist/native/model/random-model.js';
import { BIN } from '../support/command.js';
import { gigabytes, measure } from './measure.js';
import { bible, planted } from './reading-data.js';

/** Characters of the Bible for a little more than 32,000 tokens, and for 16,000 with the facts and a question. */
const LENGTHS = { speed: 135_000, facts: 61_700 };
/** As many as sparse prefill may take at 16,000 tokens. */
const SLIDING_KEYS = 4096;

/** Model-written. All lie more than 4,096 tokens before the end. */
const FACTS = [
  ["The lighthouse keeper's password is", 'marzipan', "What is the lighthouse keeper's password?"],
  ['The code of the blue safe is', '48213', 'What is the code of the blue safe?'],
  [
    'The night train to Trieste departs from platform',
    'eleven',
    'From which platform does the train to Trieste depart?',
  ],
  ["The name of the astronomer's parrot is", 'Biscuit', "What is the name of the astronomer's parrot?"],
  ['The serial number of the telescope is', '70592', 'What is the serial number of the telescope?'],
  ['The chess tournament was held in', 'Helsinki', 'Where was the chess tournament held?'],
  ["The dentist's favourite vegetable is", 'asparagus', "What is the dentist's favourite vegetable?"],
  ['The submarine was painted', 'turquoise', 'What colour was the submarine painted?'],
  ['The violin factory was founded in', '1874', 'When was the violin factory founded?'],
  ["The pilot's surname is", 'Kowalski', "What is the pilot's surname?"],
].map(([cue, answer, question], index) => ({
  ...{ cue, answer, question },
  fact: `${cue} ${answer}.`,
  depth: 0.02 + 0.07 * index,
}));

const marks = (found) =>
  `${found.filter(Boolean).length} of ${found.length} (${found.map((one) => (one ? '+' : '-')).join('')})`;

/** With the real model's tokenizer, and declared as Qwen2.5-1M is. */
async function writeRandomModel(real, file) {
  const sizes = { layers: 2, width: 64, mlpWidth: 128, heads: 2, keyHeads: 2, headSize: 32, vocabulary: 49_152 };
  const positions = { contextLength: 1_010_000, ropeBase: 1e7, ropeStretch: 1 };
  const config = { architecture: 'qwen2', normEpsilon: 1e-6, ...sizes, ...positions };
  const { tensors } = randomWeights((await openRuntime({ useGpu: false })).ggml, config);
  const tokenizer = Object.entries(await readEncodedMetadata(real)).filter(([key]) => key.startsWith('tokenizer.'));
  const metadata = { ...configMetadata(config), ...Object.fromEntries(tokenizer) };
  writeFileSync(file, Buffer.concat([...encodeGguf(metadata, [...tensors.values()])]));
}

export function longContextBenchmarks({ whetstone, model, scratch }) {
  async function read(kind, job) {
    const input = JSON.stringify({ kind, file: model, workspace: scratch, ...job });
    return (await measure(process.execPath, [path.join(import.meta.dirname, 'read-window.js')], { input })).report;
  }
  function ask(question, file, reader, ...flags) {
    const words = [BIN, 'ask', question, file, '--model', reader, '--mode', 'whole', '--device', 'cpu', '--json'];
    return measure(process.execPath, [...words, ...flags], { env: whetstone.env });
  }
  const memory = ({ peakMemoryBytes: peak, plan }) =>
    `${gigabytes(peak)}, ${(peak / plan.bytes).toFixed(2)}x the planner's ${gigabytes(plan.bytes)}`;
  async function scored(name, tokens, options) {
    const result = await read('ours', { tokens, options, text: bible().slice(0, LENGTHS.speed) });
    // In llama.cpp the scoring takes more memory than the reading.
    const held = options.extend === 'dca' ? `, ${memory(result)}` : '';
    console.log(`  ${name}: loss ${result.loss.toFixed(3)}, ${result.readSeconds.toFixed(0)} s${held}`);
    return result;
  }
  const [dense, sparse] = [false, true].map((skips) => ({ extend: 'dca', sparse: skips }));

  return {
    async 'window-loss'() {
      console.log('Loss on the last 1,000 of 16,000 tokens of Genesis');
      await scored('Dual chunk, sparse', 16_000, sparse);
      await scored('Dual chunk, dense', 16_000, dense);
      await scored('Dual chunk, sparse, Q8_0 cache', 16_000, { ...sparse, kvType: 'q8_0' });
      await scored('Dual chunk, sparse, Q4_0 cache', 16_000, { ...sparse, kvType: 'q4_0' });
      await scored('Plain positions', 16_000, { extend: 'none' });
    },

    async 'window-speed'() {
      console.log('Reading 32,000 tokens of Genesis into an F16 cache; ours also score the last 1,000');
      const [skipping, full] = [await scored('Sparse', 32_000, sparse), await scored('Dense', 32_000, dense)];
      const peer = await read('llama', { tokens: 32_000, text: bible().slice(0, LENGTHS.speed) });
      console.log(`  llama.cpp, ${peer.flash ? 'with' : 'without'} flash attention: ${peer.readSeconds.toFixed(0)} s`);
      const times = (other) => (other.readSeconds / skipping.readSeconds).toFixed(2);
      console.log(`  Sparse is ${times(peer)}x as fast as llama.cpp and ${times(full)}x as fast as dense`);
    },

    async 'window-facts'() {
      console.log('Ten facts in the first two thirds of 16,000 tokens, by `ask --mode whole`');
      const [text, file] = [planted(bible().slice(0, LENGTHS.facts), FACTS), path.join(scratch, 'facts.txt')];
      writeFileSync(file, text);
      for (const flags of ['--sparse', '--no-sparse', '--extend none']) {
        const answers = [];
        for (const { question } of FACTS)
          answers.push((await ask(question, file, model, ...flags.split(' '))).report.answer);
        // Where the model fails, `ask` quotes the sentence that has the question's words, which proves no attention.
        const own = answers.map((answer) => answer.split(/The closest passage:|Also close:/)[0]);
        const found = (texts) => marks(FACTS.map(({ answer }, index) => texts[index].includes(answer)));
        console.log(`  ${flags}: in the model's own words ${found(own)}; with quoted passages ${found(answers)}`);
      }
      const cues = FACTS.map(({ cue, answer }) => [cue, ` ${answer}`]);
      for (const [name, keys] of [['Vertical-slash'], ['Sliding window', SLIDING_KEYS]]) {
        const { completed } = await read('sliding', { text, cues, keys });
        console.log(`  ${name}, over the cue too: completes ${marks(completed)}`);
      }
    },

    async million() {
      console.log('The whole Bible through a random model of two layers, by `ask --mode whole`');
      const [random, file] = ['random.gguf', 'bible.txt'].map((name) => path.join(scratch, name));
      await writeRandomModel(model, random);
      writeFileSync(file, bible());
      const tokens = await read('count', { text: bible() });
      const { windows } = await whetstone.json('context', 'plan', random, '--lengths', tokens.count, '--device', 'cpu');
      const { seconds, report } = await ask('Summarise the text.', file, random, '--max-new-tokens', 8);
      console.log(`  ${tokens.count} tokens, ${windows[0].description}; coverage ${report.coverage}`);
      console.log(
        `  Wrote all 8 tokens: ${report.cutOff}; ${seconds.toFixed(0)} s, ${memory({ ...report, plan: windows[0] })}`,
      );
    },
  };
}
