// Code that knows a chain researches it with the real search, in the form of any strategy.
import type { Block } from '../blocks.ts';
import { stepOf } from '../recorded.ts';
import type { StrategyName } from '../settings.ts';
import type { Step } from '../strategies/strategy.ts';
import type { Tool } from '../tools/tool.ts';
import type { Chain } from './chains.ts';

/** What is known before a step. */
type Findings = readonly string[];

const think = (text: string): Block => ({ tag: 'think', text });

function blocksOf(agent: StrategyName, findings: Findings, { tag, text }: Block): Block[] {
  const latest = findings.at(-1);
  const thought = think(latest ?? 'Look it up.');
  if (agent === 'iterative')
    return [thought, { tag: 'report', text: findings.join(' ') || 'Nothing yet.' }, { tag, text }];
  if (agent !== 'chain') return [thought, { tag, text: tag === 'answer' ? `\\boxed{${text}}` : text }];
  if (latest === undefined)
    return [think('Plan.'), { tag: 'plan', text: 'Follow the names one by one.' }, thought, { tag, text }];
  if (tag !== 'answer') return [thought, { tag, text }];
  return [
    ...[thought, { tag: 'reflection', text: 'good, good, good' } as const],
    ...[think('Draft.'), { tag: 'suggested_answer', text } as const],
    ...[think('Check.'), { tag: 'double_check', text: '4' } as const],
    ...[think('Done.'), { tag, text }],
  ];
}

/** Undefined if a search does not show its fact: a model must not learn to know what it has not read. */
export async function taughtSteps(
  { hops, answer }: Chain,
  agent: StrategyName,
  search: Tool,
  signal: AbortSignal,
): Promise<Step[] | undefined> {
  const steps: Step[] = [];
  const findings: string[] = [];
  for (const { query, sentence = '', finding = 'No result tells this.' } of hops) {
    const { text } = await search(query, signal);
    if (!text.includes(sentence)) return undefined;
    steps.push(stepOf(blocksOf(agent, findings, { tag: 'search', text: query }), text));
    findings.push(finding);
  }
  return [...steps, stepOf(blocksOf(agent, findings, { tag: 'answer', text: answer }))];
}
