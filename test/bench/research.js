// A researcher is warmed up and rewarded on chains planted in licences, then asked about others planted in the Bible.
import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { bible } from './reading-data.js';

const TRAINING_TEXTS = '/usr/share/common-licenses';
const TEST = { rows: 100, hops: 2, seed: 1 };
/** An untrained model is slow, since it uses all its steps. */
const UNTRAINED_ROWS = 30;
const STRATEGIES = ['research', 'iterative', 'resum', 'truncate', 'chain'];

/** Those with a form of their own are taught it first. The others get a window so small that they must often make room. */
const OTHERS = {
  iterative: { taughtRows: 40, method: 'gspo' },
  chain: { taughtRows: 40, method: 'grpo' },
  resum: { window: 480, method: 'grpo' },
  truncate: { window: 480, method: 'grpo' },
};
const BRIEFLY = { 'hold-out': 0, validation: 0 };

const flags = (options) => Object.entries(options).flatMap(([name, value]) => [`--${name}`, value]);

export function researchBenchmarks({ whetstone, model, scratch }) {
  function plant(wording) {
    const text = path.join(scratch, 'bible.txt');
    writeFileSync(text, bible());
    return whetstone.json('plant', text, ...flags({ ...TEST, wording, out: path.join(scratch, wording) }));
  }

  const train = (options) =>
    whetstone.json('train', ...flags({ documents: TRAINING_TEXTS, device: 'cpu', ...options }));

  async function score(label, { path: data, documents }, options) {
    const {
      score: share,
      interval,
      cost,
      rows,
    } = await whetstone.json('eval', ...flags({ data, documents, device: 'cpu', ...options }));
    const work = cost.tokens ? `${cost.tokens.toFixed(0)} tokens, ${cost.toolCalls.toFixed(1)} calls, ` : '';
    const range = `${interval.low.toFixed(2)} to ${interval.high.toFixed(2)}`;
    console.log(
      `  ${label}: ${share.toFixed(2)} of ${rows.length} (${range}); ${work}${cost.seconds.toFixed(1)} s a row`,
    );
  }

  async function tryOthers(warm, test) {
    for (const [agent, { taughtRows, ...options }] of Object.entries(OTHERS)) {
      const taught = taughtRows ? await train({ model: warm.run, agent, rows: taughtRows, ...BRIEFLY }) : warm;
      const { run } = await train({ model: taught.run, agent, rows: 8, steps: 1, ...options, ...BRIEFLY });
      const [{ reward, gradientNorm }] = (await whetstone.json('runs', 'show', run)).metrics;
      const label = `${agent}, after a step with reward ${reward.toFixed(2)} and gradient ${gradientNorm.toFixed(2)}`;
      await score(label, test, { model: run, mode: 'research', 'max-steps': 4, limit: 20 });
    }
  }

  return {
    async research() {
      console.log('Two-hop questions on held-out names, in the Bible');
      const test = await plant('held-out-names');
      // It quotes its passages, so it is right if any of them holds the answer.
      await score('search mode', test, { model, mode: 'search', reward: 'contains' });
      const sizes = { tools: 'search', results: 3, 'result-tokens': 28, window: 1024 };
      const research = { mode: 'research', 'max-steps': 4 };
      await score('base', test, {
        model,
        ...research,
        ...sizes,
        'max-new-tokens': 128,
        reward: 'contains',
        limit: UNTRAINED_ROWS,
      });
      const warm = await train({ model, agent: 'research' });
      await score(`after SFT (${warm.seconds.toFixed(0)} s)`, test, { model: warm.run, ...research });
      const rewarded = await train({ model: warm.run, agent: 'research', method: 'grpo' });
      await score(`after RL (${rewarded.seconds.toFixed(0)} s)`, test, { model: rewarded.run, ...research });
      const reworded = await plant('held-out');
      for (const [label, { run }] of Object.entries({ SFT: warm, RL: rewarded }))
        await score(`after ${label}, in new wordings too`, reworded, { model: run, ...research });
      await tryOthers(warm, test);
    },

    async rounds() {
      console.log('50 rounds in a window of 1,024 tokens, untrained');
      const { documents } = await plant('held-out');
      for (const agent of STRATEGIES) {
        const options = { model, agent, tools: 'search', window: 1024, results: 3, 'result-tokens': 28, device: 'cpu' };
        const long = { 'min-steps': 50, 'max-steps': 50, 'max-new-tokens': 64, temperature: 1 };
        const { research, seconds } = await whetstone.json(
          'ask',
          'Who built the ark?',
          documents,
          ...flags({ ...options, ...long }),
        );
        const summaries = research.trace.filter(({ kind }) => kind === 'summary').length;
        console.log(
          `  ${agent}: ${research.trace.at(-1).step} steps, ${research.toolCalls} calls, ${summaries} summaries, ended by ${research.runs[0].ending}; longest call ${research.longestCall} tokens; ${seconds.toFixed(0)} s`,
        );
      }
    },
  };
}
