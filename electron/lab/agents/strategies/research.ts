// ReSearch (arXiv 2503.19470): one reply, in which thoughts, calls and results take turns.
import { lastBox } from '../../rewards/parts.ts';
import { asText, tagged } from '../blocks.ts';
import { ToolName } from '../settings.ts';
import { promptOf, stepsInSight, type Strategy } from './strategy.ts';

const RULES =
  'Research the question step by step. In each step think in <think></think>, then call one tool, or end with ' +
  '<answer>\\boxed{short answer}</answer> or <answer>\\boxed{not found}</answer>.';

const CALL_MARKS = new RegExp(`</?(?:${[...ToolName.options, 'result'].join('|')})>`, 'g');
const WHOLE_CALLS = /^(?:<(\w+)><\/\1><result><\/result>)*$/;

export function hasResearchFormat(written: string): boolean {
  const count = (mark: string): number => written.split(mark).length - 1;
  const [opening, closing] = [written.indexOf('<answer>'), written.indexOf('</answer>')];
  return (
    count('<think>') > 0 &&
    count('<think>') === count('</think>') &&
    count('<answer>') === 1 &&
    count('</answer>') === 1 &&
    opening < closing &&
    WHOLE_CALLS.test((written.match(CALL_MARKS) ?? []).join('')) &&
    lastBox(written.slice(opening, closing)) !== undefined
  );
}

export const research: Strategy = {
  form: { first: ['tool', 'answer'], later: ['tool', 'answer'], roles: {}, boxed: true },
  view(history) {
    const { question, tools, summary } = history;
    const request = summary === undefined ? asText(question) : `${asText(question)}\n${tagged('summary', summary)}`;
    return { conversation: promptOf(RULES, tools, request), soFar: stepsInSight(history, 'result') };
  },
  isWellFormed: hasResearchFormat,
};
