import { afterAll, describe, expect, test } from 'vitest';
import { createService } from '../../../electron/api/service.ts';
import { mean } from '../../../electron/lab/evaluation/statistics.ts';
import { dataFile, louderHead, remainders } from '../../support/lessons.ts';
import { scratchFolder } from '../../support/scratch.ts';
import { finished, withoutTimings } from '../../support/service.ts';
import { tinyGguf } from '../../support/tiny-models.ts';

const service = createService({ workspace: { root: scratchFolder() } });
const { runs } = service.api;
afterAll(() => service.close());

const model = await tinyGguf({ architecture: 'llama', tiedHead: false, change: louderHead });
const data = dataFile(remainders(24).map((row, n) => ({ ...row, task: n % 2 ? '=odd' : 'even, "so"' })));
const reward = { kind: 'regex', pattern: '^[a-z]' };
const recipe = {
  model,
  data,
  reward,
  device: 'cpu',
  method: 'grpo',
  batch: 4,
  maxNewTokens: 2,
  lr: 0.003,
  temperature: 2,
};
const train = (changes, onEvent) => finished(runs.train({ ...recipe, ...changes }), onEvent);
const rewardOver = (metrics) => mean(metrics.map((metric) => metric.reward));

describe('a run by a reward', async () => {
  const report = await train({ steps: 16, validation: 0.25, checkpointEvery: 10, entropyBand: 'off' });
  const { run, metrics } = report;

  test('earns more and more, and keeps the checkpoint with the best held-out score', () => {
    expect(rewardOver(metrics.slice(-3))).toBeGreaterThan(rewardOver(metrics.slice(0, 3)) + 0.4);
    expect([0, 7, 8].map((index) => metrics[index].learningRate / recipe.lr)).toEqual(
      [1 / 9, 8 / 9, 1].map((share) => expect.closeTo(share)),
    );
    expect(report.best).toEqual({ step: 16, score: 1 });
    expect(Math.max(...metrics.map(({ samplerGap = 0 }) => samplerGap))).toBeLessThan(1e-3);
  });

  test('keeps its rollouts, which add up to its metrics', async () => {
    const { steps, rollouts } = await runs.rollouts({ run, step: 2 });
    const replies = rollouts.groups.flatMap((group) => group.replies);
    expect([steps.length, replies.length, rewardOver(replies)]).toEqual([16, 32, metrics[1].reward]);
    expect(mean(replies.map(({ entropies }) => mean(entropies)))).toBeCloseTo(metrics[1].entropy, 3);
    for (const { text, reward: earned } of replies) expect(earned).toBe(Number(/^[a-z]/.test(text.trim())));
    expect(mean(Object.values(metrics[1].taskRewards))).toBe(metrics[1].reward);
  });

  test("writes its tasks' names into a spreadsheet as text", async () => {
    const [header] = (await runs.csv({ run })).split('\n');
    expect(header).toContain(',taskRewards.=odd');
    expect(header).toContain(',"taskRewards.even, ""so"""');
  });

  test('is repeated exactly by a duplicate of a checkpoint, which meets the same prompts under another method too', async () => {
    const same = await finished(runs.duplicate({ from: `${run}@10` }));
    expect(withoutTimings(same.metrics)).toEqual(withoutTimings(metrics));
    const other = await finished(runs.duplicate({ from: run, method: 'gspo', steps: 2 }));
    expect(other.recipe).toMatchObject({ clipHigh: 4e-4, updates: 4, lr: 0.003, entropyBand: 'off', maxNewTokens: 2 });
    const linesOf = async (id) => (await runs.rollouts({ run: id, step: 2 })).rollouts.groups.map(({ line }) => line);
    expect(await linesOf(other.run)).toEqual(await linesOf(run));
    expect([other.metrics[0].reward, other.metrics[0].clippedShare > 0]).toEqual([metrics[0].reward, true]);
    await expect(finished(runs.duplicate({ from: run, rank: 4 }))).rejects.toThrow('leave out --rank');
  });

  test('goes on from a checkpoint under another reward, measured afresh, and says how to repeat that', async () => {
    const from = `${run}@10`;
    const short = { kind: 'length', max: 9, weight: 10 };
    const fork = await finished(runs.duplicate({ from, reward: short, steps: 11, difficultyBins: 2 }));
    expect([fork.startingScore, fork.notices]).toEqual([10, [expect.stringContaining('From step 11, binning')]]);
    expect(fork.command).toContain(
      `whetstone train --from ${from} --steps 11 --reward '${JSON.stringify(short).slice(0, 16)}`,
    );
    await expect(runs.compare({ runs: [run, fork.run] })).rejects.toThrow('not scored by the same reward');
    await expect(finished(runs.duplicate({ from, sftSteps: 12 }))).rejects.toThrow('--sft-steps would move the phases');
  });

  test('is compared with the mean and range of several seeds on the same held-out rows', async () => {
    const still = await finished(runs.duplicate({ from: run, lr: 0, steps: 1, seeds: 2 }));
    const { sides, difference, rows } = await runs.compare({ runs: [still.run, run] });
    expect([rows, ...sides.map(({ members }) => members.map(({ seed }) => seed))]).toEqual([6, [0, 1], [0]]);
    expect(sides[0]).toMatchObject({ low: report.startingScore, high: report.startingScore });
    expect(difference.mean).toBeCloseTo(1 - report.startingScore, 9);
    const [first, second] = sides[0].members.map((member) => member.run);
    await expect(runs.compare({ runs: [first, second] })).rejects.toThrow('of one series');
    await expect(runs.band({ run, band: 'auto' })).rejects.toThrow('is complete');
  });
});

test('a band that is moved during a run is recorded, and the gate then drops the worse replies', async () => {
  let run;
  const report = await train({ steps: 400, lr: 0, entropyBand: '50,60' }, async (event) => {
    if (event.kind === 'run') ({ run } = event);
    if (event.metric?.step === 2) await runs.band({ run, band: '0,0.01' });
    if (event.metric?.gate === 'positive-only') await runs.stop({ run });
  });
  const [{ step, band }] = report.bandChanges;
  expect([band, report.pendingBand]).toEqual([[0, 0.01], undefined]);
  expect(report.metrics.slice(step - 2, step)).toMatchObject([
    { gate: 'open', band: { low: 50, high: 60 }, gatedShare: 0 },
    { gate: 'positive-only', band: { low: 0, high: 0.01 } },
  ]);
  expect(report.command).toBe(`whetstone train --from ${run}`);
  const replies = (await runs.rollouts({ run, step })).rollouts.groups.flatMap((group) => group.replies);
  expect(new Set(replies.filter(({ advantage }) => advantage < 0).map(({ fate }) => fate))).toEqual(new Set(['gated']));
});

test('a supervised checkpoint that goes on by a reward is its warm-up, with the settings that the rows call for', async () => {
  const turns = ['user', 'assistant', 'user', 'assistant'].map((role, turn) => ({
    role,
    content: 'x'.repeat(1 + 40 * turn),
  }));
  const rows = remainders(4).map(({ prompt, answer }, n) => ({
    messages: [
      { role: 'user', content: prompt },
      { role: 'assistant', content: answer },
    ],
    task: `task ${n % 2}`,
  }));
  const { run } = await finished(
    runs.train({ model, data: dataFile([...rows, { messages: turns }]), device: 'cpu', steps: 2, maxLength: 80 }),
  );
  const {
    recipe: settled,
    metrics,
    notices,
  } = await finished(runs.duplicate({ from: `${run}@2`, method: 'grpo', batch: 2, group: 2 }));
  expect(settled).toMatchObject({ sftSteps: 2, advantage: 'task', maxNewTokens: 85 });
  expect(metrics.slice(2).map(({ learningRate }) => learningRate)).toEqual([1.5e-5, 3e-5]);
  expect(notices).toEqual([
    expect.stringMatching(/line 5: its last prompt has \d+ tokens, and leaves no room within 80/),
  ]);
});

test('a plan says when no reply earns anything, and offers a warm-up', async () => {
  const { signal } = await finished(runs.plan({ ...recipe, reward: 'exact' }));
  expect(signal).toMatchObject({ verdict: 'none', flatShare: 1, reward: 0, sftSteps: 12 });
  expect(signal.groups.map(({ replies }) => replies.length)).toEqual(Array(8).fill(8));
});

test('a run in which every group is flat changes nothing, and says so', async () => {
  const { metrics, notices, findings } = await train({ reward: 'exact', steps: 5, group: 2 });
  expect(metrics.map(({ updates, kl = 0 }) => [updates, kl])).toEqual(Array(5).fill([0, expect.closeTo(0, 8)]));
  expect([notices, findings[0].kind]).toEqual([[expect.stringContaining('nothing was learned')], 'no-signal']);
});

test('a reward that throws is reported with its row, and reasoning is closed at its budget and not scored', async () => {
  const code =
    'function reward({ answer, reference }) { if (reference === "b") throw new Error("no b"); return answer.length }';
  const rows = ['a', 'b'].map((answer) => ({ prompt: answer, answer, reasoning: 'a long and winding thought' }));
  const { run, notices, metrics } = await train({
    ...{
      model: await tinyGguf({ tiedHead: false, change: louderHead }),
      data: dataFile(rows),
      reward: { kind: 'script', code },
    },
    ...{ steps: 1, batch: 2, sftSteps: 25, sftLr: 0.01, temperature: 0.2, thinkingBudget: 5, maxNewTokens: 12 },
  });
  expect(notices).toEqual([expect.stringMatching(/rows\.jsonl line 2: the reward failed.*no b/)]);
  expect(metrics.at(-1).rewardFailures).toBe(8);
  const [reply] = (await runs.rollouts({ run })).rollouts.groups.find(({ line }) => line === 1).replies;
  expect(reply.pieces.slice(0, 5).join('')).toBe('<think>\na l');
  expect(reply.pieces.filter((_, index) => reply.entropies[index] === null).join('')).toBe('\n</think>\n\n');
  expect(reply.text).not.toContain('think>');
});

test.each([
  [{ method: 'sft' }, /--(reward|max-new-tokens|temperature) is for reinforcement learning; add --method grpo/],
  [{ entropyBand: '0.6,0.2' }, /--entropy-band .*the lower first/],
  [{ group: 1 }, '--group must be at least 2'],
  [{ overlong: 3 }, '--overlong must be at most --max-new-tokens, which is 2'],
  [{ taskBalance: { od: 2 } }, '--task-balance names "od"'],
])('%j is refused, and leaves no run', async (changes, message) => {
  const before = (await runs.list()).runs.length;
  await expect(train(changes)).rejects.toThrow(message);
  expect((await runs.list()).runs).toHaveLength(before);
});
