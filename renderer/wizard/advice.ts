import type { Signal } from '../../electron/api/contract.ts';
import { count, counted, percent } from '../shared/format.ts';
import type { Draft, Overrides } from './settings.ts';

export interface Advice {
  readonly tone: 'good' | 'info' | 'warn' | 'bad';
  readonly title: string;
  readonly text: string;
  /** What one button would change. */
  readonly offer?: { readonly label: string; readonly change: Overrides };
}

const MANY_CUT_OFF = 0.25;
const LONGEST_REPLY = 65_536;

function failureIn({ groups }: Signal): Advice | undefined {
  const failures = groups.flatMap(({ line, replies }) =>
    replies.flatMap(({ failure }) => (failure ? [`Line ${line}: ${failure}`] : [])),
  );
  const title = `A check failed on ${count(failures.length)} of the replies, and counts as 0 there`;
  return failures[0] === undefined ? undefined : { tone: 'bad', title, text: failures[0] };
}

function verdictOn({ verdict, groups, sftSteps: offered }: Signal, sftSteps: number | undefined): Advice | undefined {
  const varied = `${count(groups.filter(({ flat }) => !flat).length)} of ${counted(groups.length, 'question')}`;
  const learns = `It learns where some of its replies earn more than others, which is so for ${varied}.`;
  if (verdict === 'good') return { tone: 'good', title: 'There is something to learn from', text: learns };
  if (verdict === 'solved') {
    const text = 'Nearly every reply earns the full reward. Use harder questions, or a stricter reward.';
    return { tone: 'warn', title: 'The model can do this already', text };
  }
  if (sftSteps) return undefined;
  return {
    tone: 'warn',
    title: verdict === 'none' ? 'The model would learn almost nothing' : 'The model would learn slowly',
    text: `${learns} ${offered ? 'Show it the right answers for a few steps first, or give' : 'Give'} credit for a part of the answer.`,
    offer: offered ? { label: 'Add a warm-up', change: { sftSteps: offered } } : undefined,
  };
}

const warmUpOf = (steps: number): Advice => ({
  tone: 'info',
  title: `A warm-up of ${counted(steps, 'step')} comes first`,
  text: 'It shows the model the right answers, so that some of its own replies should score afterwards. These figures are from before it.',
  offer: { label: 'Remove the warm-up', change: { sftSteps: undefined } },
});

function cutOffIn({ cutOffShare }: Signal, maxNewTokens: number | undefined): Advice | undefined {
  if (cutOffShare < MANY_CUT_OFF || !maxNewTokens) return undefined;
  const more = Math.min(LONGEST_REPLY, 2 * maxNewTokens);
  return {
    tone: 'warn',
    title: `${percent(cutOffShare)} of the replies were cut off`,
    text: `They reached the limit of ${counted(maxNewTokens, 'token')}, perhaps before their answer. Longer replies take longer to train.`,
    offer: more > maxNewTokens ? { label: `Allow ${count(more)} tokens`, change: { maxNewTokens: more } } : undefined,
  };
}

/** What the sampled replies say of the run to come. */
export const adviceOn = (signal: Signal, { sftSteps, maxNewTokens }: Partial<Draft>): Advice[] =>
  [
    failureIn(signal),
    verdictOn(signal, sftSteps),
    // After a warm-up the replies are as short as the right answers.
    sftSteps ? warmUpOf(sftSteps) : cutOffIn(signal, maxNewTokens),
  ].filter((one) => one !== undefined);
