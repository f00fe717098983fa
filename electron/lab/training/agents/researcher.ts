// The research loop as something to train. Each strategy brings the reward and the credit of its paper.
import { runResearch } from '../../agents/loop.ts';
import { inSteps, referenceIn, stepsIn, transcriptsOf } from '../../agents/recorded.ts';
import { Researcher, researchSettings, type StrategyName } from '../../agents/settings.ts';
import { STRATEGIES } from '../../agents/strategies/strategies.ts';
import { openToolbox } from '../../agents/tools/toolbox.ts';
import type { Tools } from '../../agents/tools/tool.ts';
import { FormatError } from '../../chat/chat-format.ts';
import type { Habits } from '../../chat/habits.ts';
import { readSnapshot } from '../../documents/library/snapshot.ts';
import { searcherByWords } from '../../documents/search/search.ts';
import { contextOf, questionOf } from '../../rewards/attempt.ts';
import type { Recipe } from '../recipe.ts';
import { runFile, type Run } from '../run-store.ts';
import type { Agent, Answered, Posed } from './agents.ts';

/** What a run takes where neither it nor the model that it continues says. Training holds many windows at once. */
const IN_TRAINING = { window: 2048, maxSteps: 6 };

/** What a run earns for its form: ReSearch gives a wrong answer 0.1, and Chain-of-Agents has no such term. */
const FORM_REWARDS: Readonly<Record<StrategyName, { floor: number } | undefined>> = {
  research: { floor: 0.1 },
  iterative: { floor: 0 },
  resum: { floor: 0 },
  truncate: { floor: 0 },
  chain: undefined,
};

/** The limit on each step. */
export const STEP_TOKENS: Readonly<Record<StrategyName, number>> = {
  research: 128,
  iterative: 256,
  resum: 128,
  truncate: 128,
  chain: 256,
};

/** Fills in what the model is to be shown, so that the run keeps it whatever later releases default to. */
export function settleResearcher(asked: Recipe & { agent: StrategyName }, { researcher }: Habits): Partial<Recipe> {
  const window = asked.window ?? researcher?.window ?? IN_TRAINING.window;
  const settings = researchSettings({ ...asked, window }, researcher);
  return { ...Researcher.parse(settings), maxSteps: asked.maxSteps ?? IN_TRAINING.maxSteps };
}

/** What the adapter of a run carries. */
export const habitsOf = (recipe: Recipe): Habits => {
  const { system, thinking, reader } = recipe;
  return { system, thinking, reader, researcher: Researcher.safeParse(recipe).data };
};

function questionIn(row: Posed): string {
  if (contextOf(row))
    throw new FormatError('it has a "context", but the agent searches the documents. Remove that column.');
  return questionOf(inSteps(row));
}

export function researchAgent(recipe: Recipe & { agent: StrategyName }, place: Pick<Run, 'folder'>): Agent {
  const { agent, maxNewTokens = STEP_TOKENS[agent] } = recipe;
  const settings = researchSettings(recipe);
  const { view, inRounds } = STRATEGIES[agent];
  let toolbox: Promise<() => Tools> | undefined;
  const open = async () => {
    const corpus = await readSnapshot(runFile(place, 'corpus'));
    return openToolbox({ corpus, search: searcherByWords(corpus) }, settings);
  };

  return {
    async answer(model, row, { signal }, assistant = model): Promise<Answered> {
      const tools = (await (toolbox ??= open()))();
      const task = { question: questionIn(row), settings, tools, assistant, isStrict: true };
      const { answer = '', inForm, cutOff, steps } = await runResearch(model, task, { signal, maxNewTokens });
      const tokens = Math.max(...steps.map(({ said }) => said.ids?.length ?? 0));
      const form = FORM_REWARDS[agent] && { ...FORM_REWARDS[agent], isKept: inForm };
      return { text: answer, cutOff, tokens, form };
    },
    teach(row) {
      const steps = stepsIn(row, settings);
      return Promise.resolve(steps && transcriptsOf(questionIn(row), steps, settings));
    },
    referenceIn,
    untaught: 'it holds no recorded steps',
    shrinksWith: '--window',
    credit: inRounds ? 'rounds' : agent === 'resum' || agent === 'truncate' ? 'segments' : undefined,
    hasTools: true,
    extent(row) {
      const { maxSteps, results, resultTokens, window, tools } = settings;
      const { conversation } = view({ question: questionIn(row), tools, steps: [], from: 0 });
      // Sizes of results are guessed from characters, and may be off by half.
      const perStep = maxNewTokens + Math.ceil(1.5 * results * resultTokens) + 32;
      const replyTokens = (inRounds ? 2 : maxSteps + 1) * perStep;
      return { calls: maxSteps + 1, prompt: conversation, carried: 0, replyTokens, window };
    },
  };
}
