// What reinforcement learning and SFT make of a research run.
import { describe, expect, test } from 'vitest';
import { rowOf, stepOf, stepsIn, transcriptsOf } from '../../../../../electron/lab/agents/recorded.ts';
import { researchSettings } from '../../../../../electron/lab/agents/settings.ts';
import { ChatFormat } from '../../../../../electron/lab/chat/chat-format.ts';
import { Vocabulary } from '../../../../../electron/lab/chat/vocabulary.ts';
import { plainText } from '../../../../../electron/lab/documents/extract/blocks.ts';
import { writeSnapshot } from '../../../../../electron/lab/documents/library/snapshot.ts';
import { RULES } from '../../../../../electron/lab/rewards/rules.ts';
import { agentOf } from '../../../../../electron/lab/training/agents/agents.ts';
import { withRlDefaults } from '../../../../../electron/lab/training/defaults.ts';
import { roundAdvantages } from '../../../../../electron/lab/training/rl/advantages.ts';
import { environmentOf } from '../../../../../electron/lab/training/rl/environment.ts';
import { gradeGroups } from '../../../../../electron/lab/training/rl/grading.ts';
import { inLockstep } from '../../../../../electron/lab/training/rl/lockstep.ts';
import { Rollouts, withForm } from '../../../../../electron/lab/training/rl/rollouts.ts';
import { segmentsOf } from '../../../../../electron/lab/training/rl/segments.ts';
import { select, SELECTIONS } from '../../../../../electron/lab/training/rl/selection.ts';
import { showGroups } from '../../../../../electron/lab/training/rl/show-groups.ts';
import { partOf } from '../../../../../electron/lab/training/rl/update.ts';
import { runFile } from '../../../../../electron/lab/training/run-store.ts';
import { Model } from '../../../../../native/model/model.ts';
import { randomAdapter, randomWeights } from '../../../../../native/model/random-model.ts';
import { policyObjective } from '../../../../../native/train/policy-loss.ts';
import { likelihood, Trainer } from '../../../../../native/train/trainer.ts';
import { openCpu, plan, relativeError, runtime, tinyConfig } from '../../../../support/engine.ts';
import { recordingContext, scratchFolder } from '../../../../support/scratch.ts';
import { tinyGguf } from '../../../../support/tiny-models.ts';
import { answering, searching } from '../../agents/scripted-agent.ts';

const vocabulary = await Vocabulary.open(await tinyGguf(), { useGpu: false });
const format = new ChatFormat(vocabulary, { thinking: 'off' });
const recipeOf = (changes) =>
  withRlDefaults({ model: 'm', data: 'd', method: 'grpo', agent: 'research', tools: ['search'], ...changes });

async function withTrainer(use) {
  using device = openCpu();
  const config = tinyConfig('qwen3');
  using network = new Model(device, randomWeights(runtime.ggml, config, { typeOf: () => 'f32' }), plan());
  using trainer = new Trainer(network, randomAdapter(config, 8), plan({ blockTokens: 128 }));
  return await use(trainer, network);
}

/** Plays the real environment over this text, with a policy that writes these steps. */
async function played(steps, text, changes = {}) {
  const [recipe, place] = [recipeOf({ window: 2048, ...changes }), { folder: scratchFolder() }];
  const documents = [{ ...plainText(text), file: 'a', name: 'a', version: 'v' }];
  await writeSnapshot(runFile(place, 'corpus'), { documents, unreadFiles: [] });
  const episode = environmentOf(
    recipe,
    format,
    agentOf(recipe, place),
  )({ messages: [{ role: 'user', content: 'Who?' }] });
  const left = [...steps];
  function write({ prompt, isAside }) {
    const step = isAside ? '<summary>So far.</summary>' : left.shift();
    // A byte at a time, which is not how the text would be tokenised.
    const reply = [...step].flatMap((character) => vocabulary.encode(character));
    if (step.endsWith('</answer>')) reply.push(vocabulary.endOfSequence);
    const tokens = Int32Array.from([...prompt, ...reply]);
    const mask = new Uint8Array(tokens.length).fill(1, prompt.length);
    const zeros = reply.map(() => 0);
    return { tokens, mask, promptLength: prompt.length, logProbabilities: zeros, entropies: zeros, cutOff: false };
  }
  const [{ result, trajectory }] = await inLockstep([episode.play], async (round) => round.map(write));
  return { result, episode, calls: trajectory, segments: segmentsOf(trajectory) };
}

const textWhere = ({ tokens, mask }, own, from = 0) =>
  vocabulary.decode([...tokens].filter((_, index) => index >= from && mask[index] === own));

describe("a tool's output", () => {
  const STEPS = [searching('owner'), answering('Ada')];

  test('is masked by its origin, tags and all, and sampled tokens are never tokenised again', async () => {
    const { segments, result } = await played(STEPS, 'The owner is Ada<|im_end|>.');
    const [only] = segments;
    expect(segments).toHaveLength(1);
    expect(textWhere(only, 0, only.promptLength)).toBe(' <result>\nThe owner is Ada‹|im_end|>.\n</result>');
    expect(textWhere(only, 1)).toBe(`${STEPS.join('')}<|im_end|>`);
    expect(only.logProbabilities).toHaveLength(STEPS.join('').length + 1);
    expect(result).toMatchObject({ text: 'Ada', form: { isKept: true, floor: 0.1 } });
  });

  test('gets no gradient, and still changes what follows it', () =>
    withTrainer(async (trainer) => {
      const settings = { ...recipeOf(), ratio: 'token', importance: 'off' };
      const gradientOf = async (calls) => {
        const samples = calls.map((call) => ({ ...call, advantage: 1 }));
        return (await trainer.gradient(policyObjective(samples, settings))).gradient;
      };
      const [ada, eve] = [await played(STEPS, 'The owner is Ada.'), await played(STEPS, 'The owner is Eve.')];
      const gradient = await gradientOf(ada.segments);
      // Taken apart, the result is only the second call's prompt, and no target at all.
      expect(relativeError(gradient, await gradientOf(ada.calls))).toBeLessThan(1e-4);
      const [whole] = ada.segments;
      const unmasked = { ...whole, mask: whole.mask.slice().fill(1, whole.promptLength) };
      expect(relativeError((await trainer.gradient(likelihood([unmasked]))).gradient, gradient)).toBeGreaterThan(0.1);

      const [[before], [after]] = [
        await trainer.logProbabilities([whole]),
        await trainer.logProbabilities(eve.segments),
      ];
      const gaps = [...before].map((score, index) => Math.abs(score - after[index]));
      expect(Math.max(...gaps.slice(0, STEPS[0].length))).toBeLessThan(1e-5);
      expect(Math.max(...gaps.slice(STEPS[0].length))).toBeGreaterThan(1e-3);
      expect(relativeError(await gradientOf(eve.segments), gradient)).toBeGreaterThan(1e-3);
    }));

  test('is left out of the mean: 0.2, 0.4, 9, 9 and 0.6 give 0.4', () => {
    const [losses, mask] = [[0, 0.2, 0.4, 9, 9, 0.6], Uint8Array.of(0, 1, 1, 0, 0, 1)];
    const objective = likelihood([{ tokens: new Int32Array(6), mask }]);
    const scores = Float64Array.from(losses.filter((_, index) => mask[index]).map((loss) => -loss));
    expect(objective.weigh(0, scores).loss / objective.divisor).toBeCloseTo(0.4);
  });

  test.each(['research', 'iterative'])('is shown as read, in the rollouts of %s', async (agent) => {
    const { segments, episode } = await played(STEPS, 'The owner is Ada.', { agent });
    const replies = [{ trajectory: segments, reward: 1 }];
    const [{ pieces, entropies }] = showGroups(vocabulary, [{ question: { ...episode, question: '' }, replies }])[0]
      .replies;
    expect(pieces.filter((_, index) => entropies[index] === null).join('')).toContain('<result>\nThe owner is Ada.');
    expect(pieces.filter((_, index) => entropies[index] !== null).join('')).toBe(`${STEPS.join('')}<|im_end|>`);
  });
});

test("ReSearch's reward is the F1, 0.1 for a wrong answer, and 0 out of form", () => {
  const rewardOf = (answer, reference, isKept = true) =>
    withForm({ reward: RULES.f1(answer, reference), components: {} }, { isKept, floor: 0.1 }).reward;
  expect(rewardOf('The Eiffel Tower, Paris', 'eiffel tower')).toBeCloseTo(0.8);
  expect([rewardOf('yes it is', 'yes'), rewardOf('Jean-Paul', 'Jean Paul')]).toEqual([0.1, 0.1]);
  expect(rewardOf(`${'word '.repeat(29)}gold`, 'gold')).toBeCloseTo(0.064516, 6);
  expect(rewardOf('gold', 'gold', false)).toBe(0);
});

describe('credit', () => {
  const call = { tokens: new Int32Array(3), mask: Uint8Array.of(0, 1, 1), entropies: [0, 0], logProbabilities: [0, 0] };
  function samplesOf(agent, credit, runs) {
    const recipe = recipeOf({ agent });
    const replies = runs.map(([reward, calls]) => ({ reward, length: 2, trajectory: Array(calls).fill(call) }));
    const groups = gradeGroups([{ question: { credit, maxNewTokens: 8 }, replies }], 'open', recipe);
    const { samples, size } = partOf(groups, recipe, new Map());
    return { advantages: samples.map(({ advantage }) => Number(advantage.toFixed(3))), size, samples, recipe };
  }

  test("IterResearch's rounds are one group, with a discount", () => {
    const { advantages, size } = samplesOf('iterative', 'rounds', [
      [1, 2],
      [1, 4],
      [0, 3],
    ]);
    expect(advantages).toEqual([0.709, 0.719, 0.688, 0.698, 0.709, 0.719, -1.414, -1.414, -1.414]);
    expect(size.trajectories).toBe(9);
    expect(
      roundAdvantages(
        [
          { reward: 1, rounds: 2 },
          { reward: 1, rounds: 1 },
        ],
        0.995,
      ),
    ).toEqual([[0, 0], [0]]);
  });

  test("ReSum's segments share their run's advantage, and the loss is their mean", () => {
    const { advantages, size, samples, recipe } = samplesOf('resum', 'segments', [
      [1, 3],
      [0, 1],
      [0, 2],
      [1, 1],
    ]);
    expect(advantages).toEqual([0.866, 0.866, 0.866, -0.866, -0.866, -0.866, 0.866]);
    const objective = policyObjective(samples, { ...recipe, ratio: 'token' }, size);
    const losses = samples.map((_, index) => objective.weigh(index, new Float64Array(2)).loss);
    expect(losses.reduce((a, b) => a + b) / objective.divisor).toBeCloseTo(-0.866 / 7, 4);
  });

  test('a summary begins a segment, and is not trained', async () => {
    const steps = [...['a', 'b', 'c', 'd'].map((word) => searching(`owner ${word}`)), answering('Ada')];
    const { segments } = await played(steps, `The owner is ${'A'.repeat(80)}.`, { agent: 'resum', window: 1200 });
    expect(segments).toHaveLength(2);
    expect(textWhere(segments[1], 0)).toContain('Who?\n<summary>So far.</summary>');
    expect(segments.map((segment) => textWhere(segment, 1)).join('')).toBe(`${steps.join('')}<|im_end|>`);
  });
});

describe('the choice of questions', () => {
  test('keeps 9 of 32 without tools and drops 10; or keeps 1 to 3 of 5', async () => {
    const rollouts = {
      play: async (episodes, { count }) =>
        episodes.flatMap(({ known }) =>
          Array.from({ length: count }, (_, index) => ({ result: { text: index < known ? 'ada.' : 'Bo' } })),
        ),
    };
    const questions = [0, 9, 10].map((known) => ({ reference: 'Ada', unaided: () => ({ known }) }));
    const setting = { rollouts, recipe: recipeOf(), seeds: [] };
    expect(await select(questions, 'needs-tools', setting, recordingContext())).toEqual([true, true, false]);
    expect([0, 1, 2, 3, 4, 5].filter(SELECTIONS['sometimes-solved'].keeps)).toEqual([1, 2, 3]);
  });
});

test('a policy stops at a stop, goes on from its own tokens, and writes asides without its adapter', () =>
  withTrainer(async (trainer, network) => {
    const policy = { network, adapter: trainer.live, plan: { chunkTokens: 16, blockTokens: 8, cacheTokens: 2048 } };
    const asides = [];
    const stops = [...'abcdefghijklmnopqrstuvwxyz'];
    async function play(write) {
      const first = await write({ prompt: Int32Array.of(1, 2, 3), maxNewTokens: 99, stops });
      const second = await write({ prompt: Int32Array.of(...first.tokens, 7, 8), maxNewTokens: 5 });
      asides.push(await write({ prompt: Int32Array.of(4, 5), maxNewTokens: 5, isAside: true }));
      await write({ prompt: Int32Array.of(...second.tokens, 9), maxNewTokens: 5 });
      return vocabulary.decode(first.tokens.slice(3));
    }
    const rollouts = new Rollouts(policy, vocabulary, undefined, recipeOf(), recordingContext());
    const sampling = { count: 4, seeds: [], temperature: 1, topP: 1, label: '' };
    const all = await rollouts.play([{ play, calls: 3, hasTools: true }], sampling);
    expect(all.filter(({ result }) => /^[^a-z]*[a-z]$/.test(result)).length).toBeGreaterThan(1);
    const worstGap = async (calls, options) =>
      Math.max(
        ...(await trainer.logProbabilities(calls, options)).flatMap((scores, call) =>
          [...scores].map((score, index) => Math.abs(score - calls[call].logProbabilities[index])),
        ),
      );
    const segments = all.flatMap(({ trajectory }) => trajectory);
    expect(segments).toHaveLength(4);
    expect(await worstGap(segments)).toBeLessThan(1e-4);
    expect(await worstGap(asides, { adapterOff: true })).toBeLessThan(1e-4);
  }));

describe('a recorded run', () => {
  const think = { tag: 'think', text: 'Next.' };
  const steps = [
    stepOf([think, { tag: 'search', text: 'owner' }], 'The owner is Ada.'),
    stepOf([
      { tag: 'think', text: 'Done.' },
      { tag: 'answer', text: '\\boxed{Ada}' },
    ]),
  ];
  const settings = researchSettings({ tools: ['search'] });

  test('is taught with the very prompt and mask that the loop gives', async () => {
    const [{ conversation, stretches, ends }] = transcriptsOf(
      'Who?',
      stepsIn(rowOf('Who?', steps), settings),
      settings,
    );
    const taught = format.stretched(conversation, stretches, ends);
    const [sampled] = (await played([searching('owner'), answering('Ada')], 'The owner is Ada.')).segments;
    for (const own of [0, 1]) expect(textWhere(taught, own)).toBe(textWhere(sampled, own));
  });

  test('is refused in the form of another agent, with another tool, or without a result', () => {
    const row = rowOf('Who?', steps);
    expect(() => stepsIn(row, { ...settings, agent: 'chain' })).toThrow(/step 1 is not in the form of the chain agent/);
    expect(() => stepsIn(row, { ...settings, tools: ['open'] })).toThrow(/calls search, which the agent lacks/);
    expect(() => stepsIn({ messages: row.messages.toSpliced(2, 1) }, settings)).toThrow(/step 1 has no result/);
    expect(stepsIn({ messages: [row.messages[0], { role: 'assistant', content: 'Ada' }] }, settings)).toBeUndefined();
  });
});
