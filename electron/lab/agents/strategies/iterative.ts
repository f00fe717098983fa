// IterResearch (arXiv 2511.07327): every round sees only the question, the report, and the last call with its result.
import { actionOf, tagged, writeBlocks } from '../blocks.ts';
import { promptOf, resultIn, type Step, type Strategy } from './strategy.ts';

const RULES =
  'Research the question in rounds. Only your report reaches the next round. Think in <think></think>, rewrite all ' +
  'that you have found in <report></report>, then call one tool, or end with <answer>short answer</answer> or ' +
  '<answer>not found</answer>.';

/** A round that wrote none keeps the one before. */
export const reportOf = (steps: readonly Step[]): string | undefined =>
  steps.flatMap(({ blocks }) => blocks).findLast(({ tag }) => tag === 'report')?.text;

export const iterative: Strategy = {
  form: { first: ['report'], later: ['report'], roles: { report: { tag: 'report', next: ['tool', 'answer'] } } },
  view({ question, tools, steps }) {
    const last = steps.at(-1);
    const action = last && actionOf(last.blocks);
    const parts = [
      tagged('question', question),
      tagged('report', reportOf(steps) ?? ''),
      action && writeBlocks([action]),
      last?.observation && resultIn('result', last.observation),
    ];
    return { conversation: promptOf(RULES, tools, parts.filter(Boolean).join('\n')), soFar: [] };
  },
  makeRoom: (history) => ({ ...history, from: history.steps.length - 1 }),
  inRounds: true,
};
