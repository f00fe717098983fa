// Chain-of-Agents (arXiv 2508.13167): one model plays planner, searcher, reflector and verifier in one reply.
import { asText } from '../blocks.ts';
import { promptOf, stepsInSight, type Strategy } from './strategy.ts';

const RULES =
  'Research the question, and think in <think></think> before every block. Split it up in <plan></plan>, then call ' +
  'tools. In <reflection></reflection> grade how well the evidence agrees, the tools and your progress, as in ' +
  '"good, fair, poor."; after a poor, plan again. Draft in <suggested_answer></suggested_answer>, and score the draft ' +
  'from 1 to 4 in <double_check></double_check>. Below 3 go on; else end with <answer>short answer</answer> or ' +
  '<answer>not found</answer>.';

export const GRADES = ['good', 'fair', 'poor'] as const;

const REPORT_CARDS = GRADES.flatMap((a) => GRADES.flatMap((b) => GRADES.map((c) => `${a}, ${b}, ${c}`)));
const isPoor = (grades: string): boolean => grades.includes('poor');

export const chain: Strategy = {
  form: {
    first: ['plan'],
    later: ['tool', 'content', 'stuck', 'draft'],
    roles: {
      plan: { tag: 'plan', next: ['tool', 'draft'] },
      content: {
        tag: 'reflection',
        openings: REPORT_CARDS.filter((grades) => !isPoor(grades)),
        next: ['plan', 'tool', 'draft'],
      },
      stuck: { tag: 'reflection', openings: REPORT_CARDS.filter(isPoor), next: ['plan'] },
      draft: { tag: 'suggested_answer', next: ['passed', 'failed'] },
      passed: { tag: 'double_check', openings: ['3', '4'], next: ['answer'] },
      failed: { tag: 'double_check', openings: ['1', '2'], next: ['plan', 'tool'] },
    },
    thinksEach: true,
  },
  view: (history) => ({
    conversation: promptOf(RULES, history.tools, asText(history.question)),
    soFar: stepsInSight(history, 'observation'),
  }),
  monotony: 5,
};
