// Several runs of one question, and one answer of them: by a synthesis (IterResearch) or by a judge (best of N).
import { at } from '../../../native/numbers.ts';
import { seededRandom, shuffled } from '../../../native/random.ts';
import type { LanguageModel } from '../chat/language-model.ts';
import { THINK_CLOSE, type Conversation } from '../chat/messages.ts';
import { spread } from '../chat/server-work.ts';
import { saysNotFound } from '../documents/memory/protocol.ts';
import { describeFailure } from '../errors.ts';
import { alarmAfter, either } from '../jobs/signals.ts';
import { RULES } from '../rewards/rules.ts';
import { asText, readBlocks, tagged } from './blocks.ts';
import { blockRule, textRule } from './form.ts';
import { answerIn, limitOf, overtimeOf, runResearch } from './loop.ts';
import type { ResearchRun, ResearchTask, RunOptions } from './loop.ts';
import { countTokens, Meter } from './meter.ts';
import type { ParallelOptions } from './settings.ts';
import { reportOf } from './strategies/iterative.ts';
import type { Tools } from './tools/tool.ts';
import { totalUsage, type TraceEntry, type Usage } from './trace.ts';

export interface Investigation extends Omit<ResearchTask, 'tools'>, ParallelOptions {
  readonly toolbox: () => Tools;
  /** Runs at once. */
  readonly width?: number;
  /** An answer that fails this never displaces one that passes. */
  readonly isSupported?: (answer: string, runs: readonly ResearchRun[]) => boolean;
}

export interface Conclusion {
  readonly answer?: string;
  readonly runs: readonly ResearchRun[];
  readonly usage: Usage;
}

interface Candidate {
  readonly report: string;
  readonly answer: string;
}

/** ReSum's. Greedy runs would all be the same. */
const PARALLEL_TEMPERATURE = 0.85;
const ANSWER_TOKENS = 128;

const INSTRUCTIONS = {
  synthesis:
    'Several researchers worked on the question. Weigh their reports and answers, and give the one that the evidence ' +
    'supports, as <answer>short answer</answer>.',
  judge:
    'Several researchers worked on the question. Reply only with the number of the candidate whose report best ' +
    'supports its answer.',
};

/** Never the trajectory. A strategy that keeps no report has its summary and its last thoughts. */
function findingsOf({ steps, summary }: ResearchRun): string {
  const thoughts = steps.slice(-2).flatMap(({ blocks }) => blocks.filter(({ tag }) => tag === 'think'));
  return reportOf(steps) ?? [summary ?? '', ...thoughts.map(({ text }) => text)].join(' ').trim();
}

/** Reports are cut alike until all fit the window. */
function promptFor(task: Investigation, how: keyof typeof INSTRUCTIONS, all: readonly Candidate[]): Conversation {
  for (let kept = Math.max(...all.map(({ report }) => report.length)); ; kept = Math.floor(0.7 * kept)) {
    const shown = all.map(
      ({ report, answer }, index) =>
        `<candidate>${index + 1}. ${asText(report.slice(0, kept))}\nAnswer: ${asText(answer)}</candidate>`,
    );
    const conversation: Conversation = {
      messages: [
        { role: 'system', content: INSTRUCTIONS[how] },
        { role: 'user', content: [...shown, tagged('question', task.question)].join('\n') },
      ],
    };
    if (kept === 0 || countTokens(task.assistant, { conversation, soFar: [] }) <= limitOf(task.settings.window))
      return conversation;
  }
}

/** The answer that most runs gave, and of those the first. */
function commonest(candidates: readonly Candidate[]): string {
  const votes = candidates.map((one) => candidates.filter(({ answer }) => RULES.exact(answer, one.answer)).length);
  return at(candidates, votes.indexOf(Math.max(...votes))).answer;
}

export async function investigate(
  model: LanguageModel,
  task: Investigation,
  { onTrace, ...options }: Omit<RunOptions, 'onTrace'> & { readonly onTrace?: (entry: TraceEntry) => void },
): Promise<Conclusion> {
  const { runs: count = 1, combine: how = 'synthesis', isSupported = () => true } = task;
  const { seed = 0, signal, temperature = count > 1 ? PARALLEL_TEMPERATURE : undefined } = options;
  const failures = new Map<number, unknown>();
  const numbers = Array.from({ length: count }, (_, index) => index + 1);
  const outcomes = await spread(numbers, task.width ?? 1, async (run) => {
    if (failures.size > 0) return undefined;
    const own = { ...options, temperature, seed: (count * seed + run - 1) % 2 ** 31 };
    const tell: RunOptions['onTrace'] = (entry) => onTrace?.({ run, ...entry });
    const running = runResearch(model, { ...task, tools: task.toolbox() }, { ...own, onTrace: tell });
    return running.catch((error: unknown) => void failures.set(run, error));
  });
  const runs = outcomes.filter((run) => run !== undefined);
  /** A model that fails midway costs none of the runs that are finished. */
  const excuse = (run: number) => (error: unknown) => {
    if (runs.length === 0 || signal?.aborted) throw error;
    onTrace?.({ run, step: 1, kind: 'warning', text: describeFailure(error) });
    return undefined;
  };
  for (const [run, error] of failures) excuse(run)(error);
  const meter = new Meter();
  const concluded = (answer: string | undefined): Conclusion => ({
    answer,
    runs,
    usage: totalUsage([meter.usage, ...runs.map(({ usage }) => usage)]),
  });
  const found = runs.flatMap((run) =>
    run.answer === undefined || saysNotFound(run.answer) || !isSupported(run.answer, runs)
      ? []
      : [{ answer: run.answer, report: findingsOf(run) }],
  );
  const [first] = found;
  if (!first) return concluded(runs.find(({ answer }) => answer !== undefined)?.answer);
  if (found.every(({ answer }) => RULES.exact(answer, first.answer))) return concluded(first.answer);

  // A judge favours some places in a list.
  const candidates = shuffled(found, seededRandom(seed));
  const grammar =
    how === 'judge'
      ? candidates.map((_, index) => `"${index + 1}"`).join(' | ')
      : blockRule('answer', textRule(2 * ANSWER_TOKENS));
  const { maxSeconds } = task.settings;
  const alarm = task.isServed && maxSeconds ? alarmAfter(overtimeOf(maxSeconds)) : undefined;
  const reply = meter.call(
    task.assistant,
    { conversation: promptFor(task, how, candidates), soFar: [] },
    { stops: ['</answer>'], grammar: `root ::= ${grammar}` },
    { signal: alarm ? either(alarm, signal) : signal, temperature: 0, maxNewTokens: ANSWER_TOKENS },
  );
  const late = new Error('The time ran out while the server was weighing the runs.');
  const said = await reply.catch((error: unknown) => excuse(0)(alarm?.aborted ? late : error));
  const text = said?.text.split(THINK_CLOSE).at(-1) ?? '';
  const written = readBlocks(text).findLast(({ tag }) => tag === 'answer');
  const chosen = how === 'judge' ? candidates[Number(/\d+/.exec(text)?.[0]) - 1]?.answer : written && answerIn(written);
  const answer = chosen && isSupported(chosen, runs) ? chosen : commonest(found);
  onTrace?.({ run: 0, step: 1, kind: how === 'judge' ? 'verdict' : 'synthesis', text: answer });
  return concluded(answer);
}
