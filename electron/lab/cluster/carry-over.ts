// What of a recipe a job can do, and a sentence for each thing that it cannot.
import { UsageError } from '../errors.ts';
import { Reward, type Check } from '../rewards/spec.ts';
import { checksOf, termOf } from '../rewards/terms.ts';
import { withRlDefaults, type RlRecipe } from '../training/defaults.ts';
import type { Recipe } from '../training/recipe.ts';
import { isRl } from '../training/rl/settings.ts';
import { quoted } from '../wording.ts';

const LOCAL_CHECKS: Partial<Record<Check['kind'], string>> = {
  judge: 'asks a judge',
  script: 'is a script in JavaScript',
  tests: 'runs JavaScript',
};

const READS_REFERENCE: readonly Check['kind'][] = ['exact', 'contains', 'f1', 'number', 'choice', 'order'];

interface Omission {
  readonly applies: (recipe: RlRecipe) => boolean;
  readonly instead: Partial<Recipe>;
  readonly sentence: string;
}

const RL_OMISSIONS: readonly Omission[] = [
  {
    applies: ({ entropyBand }) => entropyBand !== 'off',
    instead: { entropyBand: 'off' },
    sentence: 'The entropy gate: worse replies are pushed down at any entropy.',
  },
  {
    applies: ({ spareTokensAbove, spareRepliesAbove }) => (spareTokensAbove ?? spareRepliesAbove) !== undefined,
    instead: { spareTokensAbove: undefined, spareRepliesAbove: undefined },
    sentence: 'Negative gradient clipping: no token or reply is spared.',
  },
  {
    applies: ({ thinkingBudget }) => thinkingBudget !== undefined,
    instead: { thinkingBudget: undefined },
    sentence: 'The thinking budget: reasoning may take all of a reply.',
  },
  {
    applies: ({ phases = [], carry }) => phases.length > 1 && carry > 0,
    instead: { carry: 0 },
    sentence: 'Carrying hard prompts into later phases: each phase has only its own rows.',
  },
  {
    applies: ({ difficultyBins }) => difficultyBins > 1,
    instead: { difficultyBins: 0 },
    sentence: 'Binning by difficulty: all rows are drawn alike.',
  },
  {
    applies: ({ refill }) => refill === 'copies',
    instead: { refill: undefined },
    sentence: 'Refilling a batch with copies of its groups.',
  },
  {
    applies: ({ importance }) => importance !== 'off',
    instead: { importance: 'off' },
    sentence: 'Importance sampling between sampler and trainer, which are one model there.',
  },
];

/** The reward without the checks that cannot run there, or nothing if it has no others. */
function ruleReward(reward: Reward): Reward | undefined {
  if (reward === 'hybrid') return 'contains';
  if (typeof reward === 'string') return reward in LOCAL_CHECKS ? undefined : reward;
  if (!('of' in reward)) return reward.kind in LOCAL_CHECKS ? undefined : reward;
  const of = reward.of.flatMap((inner) => ruleReward(inner) ?? []);
  return of.length > 0 ? Reward.parse({ ...reward, of }) : undefined;
}

function carryReward({ reward: asked, method }: Partial<Recipe>) {
  if (asked === undefined) return { reward: undefined, sentences: [] };
  const checks = checksOf(termOf(asked));
  const lost = checks.flatMap(({ kind, name }) =>
    LOCAL_CHECKS[kind] ? [`check ${quoted(name)}, which ${LOCAL_CHECKS[kind]}`] : [],
  );
  // Checks of form alone would train a model to give any answer, as long as it looks right.
  const stillJudges = checks.some(({ kind, weight = 1 }) => READS_REFERENCE.includes(kind) && weight > 0);
  if (lost.length > 0 && !stillJudges && isRl(method))
    throw new UsageError(
      `A cluster cannot run the reward's ${lost.join(', or its ')}, and nothing else in it tells a right answer from a wrong one; give a --reward such as exact, f1 or number.`,
    );
  const reward = ruleReward(asked);
  const instead = reward ? 'the other checks make the reward' : 'replies are scored by exact';
  const hasFormats = checks.some((check) => check.kind === 'json' && /"format":"/.test(JSON.stringify(check.schema)));
  return {
    reward,
    sentences: [
      ...lost.map((check) => `The ${check}: ${instead}.`),
      ...(hasFormats ? ['The formats in a JSON schema, such as email: any string passes them.'] : []),
    ],
  };
}

/** The recipe as the job will follow it. */
export function carryOver<Given extends Recipe>(asked: Given): { recipe: Given; leftBehind: string[] } {
  if (asked.agent)
    throw new UsageError("An agent's loop and its tools run only in Whetstone; train it here, with whetstone train.");
  const { reward, sentences } = carryReward(asked);
  const omissions = isRl(asked.method) ? RL_OMISSIONS.filter(({ applies }) => applies(withRlDefaults(asked))) : [];
  const ofThisMachine = { judge: undefined, samples: undefined, device: undefined, memoryLimit: undefined };
  return {
    recipe: omissions.reduce<Given>((recipe, { instead }) => ({ ...recipe, ...instead }), {
      ...asked,
      ...ofThisMachine,
      reward,
    }),
    leftBehind: [
      ...sentences,
      ...omissions.map(({ sentence }) => sentence),
      ...(isRl(asked.method) ? ['Stored rollouts: the imported run has charts, and no replies to browse.'] : []),
      ...(asked.samples ? ['Sample answers along the way.'] : []),
    ],
  };
}
