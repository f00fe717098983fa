// Reinforcement learning on the real model: its speed beside TRL's, and what it learns.
import { availableParallelism } from 'node:os';
import path from 'node:path';
import { python, realFolder } from '../reference/peers.js';
import { BIN } from '../support/command.js';
import { gigabytes, measure } from './measure.js';
import { documentRows, withShuffledAnswers, writingRows } from './rl-rows.js';

const SPEED = { promptTokens: 1000, group: 8, maxNewTokens: 16, steps: { whetstone: 8, trl: 2 } };
/** Of the template's, with its own system prompt. */
const TEMPLATE_TOKENS = 30;
/** Around the entropy of 1.26 that a dry run shows. */
const GATE_BAND = [1.2, 1.3];

const flagsOf = (settings) =>
  Object.entries(settings).flatMap(([name, value]) => [
    `--${name}`,
    typeof value === 'object' ? JSON.stringify(value) : value,
  ]);
const mean = (values) => values.reduce((total, value) => total + value, 0) / values.length;
const meanOf = (metrics, name) => mean(metrics.map((metric) => metric[name]));
const percent = (share) => `${(100 * share).toFixed(1)}%`;

export function reinforcementBenchmarks({ whetstone, model, dataFile, words, shortRows, judge }) {
  async function train(settings) {
    const { run } = await whetstone.json('train', ...flagsOf({ device: 'cpu', ...settings }));
    return whetstone.json('runs', 'show', run);
  }
  const scoreOf = async (settings) => (await whetstone.json('eval', ...flagsOf({ device: 'cpu', ...settings }))).score;

  return {
    async grpo() {
      const { promptTokens, group, maxNewTokens, steps } = SPEED;
      console.log(
        `GRPO on one prompt of ${promptTokens} tokens a step, with ${group} rollouts of up to ${maxNewTokens}`,
      );
      const prompts = Array.from(
        { length: steps.whetstone },
        () => `${words(promptTokens - TEMPLATE_TOKENS - 5)}\nContinue the list.`,
      );
      // The count of characters, so that no group is flat: we would skip its update.
      const reward = { kind: 'script', code: 'function reward({ answer }) { return answer.length / 100; }' };
      const data = dataFile(
        'long-prompts',
        prompts.map((prompt) => ({ prompt, answer: '-' })),
      );
      const settings = { model, data, reward, method: 'grpo', batch: 1, group, 'max-new-tokens': maxNewTokens };
      const flags = flagsOf({ ...settings, steps: steps.whetstone, device: 'cpu', 'entropy-band': 'off' });
      const ours = await measure(process.execPath, [BIN, 'train', ...flags, '--json'], { env: whetstone.env });
      const { metrics } = await whetstone.json('runs', 'show', ours.report.run);
      if (metrics.some(({ updates }) => updates !== 1)) throw new Error('A step made no update.');

      const input = JSON.stringify({ folder: await realFolder(), prompts, group, maxNewTokens, steps: steps.trl });
      const env = { OMP_NUM_THREADS: String(availableParallelism()), HF_HUB_OFFLINE: '1' };
      const trl = await measure(await python(), [path.join(import.meta.dirname, 'trl_grpo.py')], { input, env });
      const perStep = ({ report }) => report.seconds / report.steps;
      const line = (name, side, length) =>
        `  ${name} ${perStep(side).toFixed(1)} s a step (${side.report.steps} steps; ${side.seconds.toFixed(0)} s in all), ` +
        `replies of ${length.toFixed(1)} tokens, ${gigabytes(side.peakBytes)}`;
      console.log(line('Whetstone ', ours, meanOf(metrics, 'replyLength')));
      console.log(line('TRL       ', trl, trl.report.replyLength));
      console.log(
        `  ${(perStep(trl) / perStep(ours)).toFixed(1)}x TRL's steps a second at ${(ours.peakBytes / trl.peakBytes).toFixed(2)}x its peak memory`,
      );
    },

    async methods() {
      const { rows, test } = shortRows();
      const scoring = { data: test, 'max-new-tokens': 8 };
      const shuffled = dataFile('shuffled', withShuffledAnswers(rows));
      const warmUp = await train({
        model,
        data: shuffled,
        steps: 12,
        batch: 6,
        lr: 1e-3,
        validation: 0,
      });
      console.log(
        `After a warm-up on shuffled labels, held-out accuracy is ${percent(await scoreOf({ model: warmUp.run, ...scoring }))}`,
      );
      for (const method of ['grpo', 'dapo', 'gspo']) {
        const settings = { model: warmUp.run, data: dataFile('labels', rows), method, name: `Labels by ${method}` };
        const { run, metrics, seconds } = await train({
          ...settings,
          steps: method === 'grpo' ? 40 : 30,
          lr: method === 'grpo' ? 2e-4 : 1e-4,
          validation: 0,
          'max-new-tokens': 4,
        });
        console.log(
          `  ${method}: ${percent(await scoreOf({ model: run, ...scoring }))} after ${metrics.length} steps (${seconds.toFixed(0)} s), ` +
            `${meanOf(metrics, 'updates').toFixed(1)} updates a batch, ${percent(meanOf(metrics, 'clippedShare'))} of tokens clipped, ` +
            `sampler ${meanOf(
              metrics.filter(({ updates }) => updates),
              'samplerGap',
            ).toPrecision(1)} from trainer`,
        );
      }
    },

    async documents() {
      console.log('Answers from documents, in two phases of length, with the hybrid reward');
      const common = { system: 'Answer in a few words.', 'max-new-tokens': 12 };
      const settings = {
        ...common,
        model,
        data: dataFile('documents', documentRows(120, 1)),
        method: 'grpo',
        reward: 'hybrid',
        judge,
        temperature: 0.7,
      };
      const { run, metrics, phases, seconds } = await train({
        ...settings,
        phases: '120,400',
        steps: 20,
        batch: 4,
        lr: 3e-4,
        validation: 0,
      });
      for (const { label, firstStep, lastStep } of phases) {
        const steps = metrics.slice(firstStep - 1, lastStep);
        const carried = steps.reduce((total, { carriedPrompts }) => total + carriedPrompts, 0);
        console.log(
          `  ${label}: reward ${meanOf(steps.slice(0, 3), 'reward').toFixed(2)} to ${meanOf(steps.slice(-3), 'reward').toFixed(2)}, ${carried} prompts carried`,
        );
      }
      // By the rule alone, so that a lenient judge cannot flatter it.
      const scoring = { ...common, data: dataFile('other-documents', documentRows(40, 2)), reward: 'contains' };
      const [before, after] = [await scoreOf({ model, ...scoring }), await scoreOf({ model: run, ...scoring })];
      console.log(
        `  Held-out answers that hold the reference: ${percent(before)} before, ${percent(after)} after (${seconds.toFixed(0)} s)`,
      );
    },

    async gate() {
      console.log(`Free writing with the entropy gate at ${GATE_BAND.join(' to ')}, and without it`);
      const reward = {
        kind: 'sum',
        of: [
          { kind: 'contains', weight: 0.5 },
          { kind: 'length', min: 36, max: 46, unit: 'tokens', weight: 0.5 },
        ],
      };
      const settings = {
        model,
        data: dataFile('writing', writingRows()),
        method: 'grpo',
        reward,
        'max-new-tokens': 48,
        temperature: 0.7,
      };
      const gated = await train({
        ...settings,
        steps: 24,
        batch: 2,
        lr: 2e-4,
        validation: 0.2,
        'validate-every': 8,
        'entropy-band': GATE_BAND.join(),
        name: 'With the gate',
      });
      const free = await train({ from: gated.run, 'entropy-band': 'off', name: 'Without it' });
      for (const { name, metrics, startingScore } of [gated, free]) {
        const [first, last] = [metrics.slice(0, 4), metrics.slice(-4)];
        const course = (measured) => `${meanOf(first, measured).toFixed(2)} to ${meanOf(last, measured).toFixed(2)}`;
        const closed = metrics.filter(({ gate }) => gate === 'positive-only').map(({ step }) => step);
        console.log(
          `  ${name}: reward ${course('reward')}, entropy ${course('entropy')}, validation ${startingScore.toFixed(2)} to ` +
            `${metrics.at(-1).validationScore.toFixed(2)}, replies of ${meanOf(metrics, 'replyLength').toFixed(0)} tokens, closed at steps ${closed.join(' ') || '-'}`,
        );
      }
      console.log(`  ${(await whetstone.json('runs', 'compare', free.run, gated.run)).summary}`);
    },
  };
}
