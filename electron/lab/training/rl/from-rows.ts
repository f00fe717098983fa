// The settings of reinforcement learning that its rows decide, where the recipe does not.
import { isStrategy } from '../../agents/settings.ts';
import { replyLimit } from '../../chat/language-model.ts';
import type { Example } from '../../datasets/example.ts';
import type { Reward } from '../../rewards/spec.ts';
import { STEP_TOKENS } from '../agents/researcher.ts';
import type { Recipe } from '../recipe.ts';

/** Room to work an answer out, and to think first. */
const NEW_TOKENS = { working: 256, thinking: 1024, most: 4096 };

const WHOLE_REPLY = ['exact', 'f1', 'order'];

/** Then a reply much longer than its reference can earn nothing. */
function matchesWholeReply(reward: Reward = 'exact'): boolean {
  if (typeof reward === 'string') return WHOLE_REPLY.includes(reward);
  if ('of' in reward) return reward.of.every(matchesWholeReply);
  return WHOLE_REPLY.includes(reward.kind) && (reward.part ?? 'all') === 'all';
}

export async function settingsFromRows(recipe: Recipe, rows: AsyncIterable<Example>) {
  const tasks = new Set<string | undefined>();
  let answer = matchesWholeReply(recipe.reward) ? 0 : NEW_TOKENS.working;
  for await (const row of rows) {
    if (tasks.size < 2) tasks.add(row.task);
    if ('messages' in row) answer = Math.max(answer, replyLimit([row.messages.at(-1)?.content ?? '']));
  }
  const reasoning = recipe.thinking === 'on' ? (recipe.thinkingBudget ?? NEW_TOKENS.thinking) : 0;
  return {
    maxNewTokens: isStrategy(recipe.agent) ? STEP_TOKENS[recipe.agent] : reasoning + Math.min(answer, NEW_TOKENS.most),
    advantage: tasks.size > 1 ? 'task' : 'group',
  } satisfies Partial<Recipe>;
}
