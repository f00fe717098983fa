// The worker's side of a test: the prompts of one length.
import { ChatFormat } from '../chat/chat-format.ts';
import type { Habits } from '../chat/habits.ts';
import type { LanguageModel } from '../chat/language-model.ts';
import type { Conversation } from '../chat/messages.ts';
import type { Server } from '../chat/server-address.ts';
import { ServerModel } from '../chat/server-model.ts';
import { spread } from '../chat/server-work.ts';
import { openEngine } from '../context/open-engine.ts';
import type { Route } from '../context/route.ts';
import type { Compute } from '../devices/compute.ts';
import { loadCorpus, type CorpusRef } from '../documents/library/corpus.ts';
import { estimateTokens } from '../documents/passages.ts';
import { UsageError } from '../errors.ts';
import { progressReporter, type JobContext } from '../jobs/events.ts';
import type { ResolvedModel } from '../models/resolve.ts';
import { counted } from '../wording.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { answerTokens } from './catalogue.ts';
import { fitPrompt } from './fit.ts';
import type { Case } from './grid.ts';
import { puzzleFor, scoreReply } from './puzzles.ts';
import type { Trial } from './record.ts';

export type Subject =
  { readonly server: Server } | { readonly model: ResolvedModel; readonly route: Route; readonly compute: Compute };

interface LengthInput {
  readonly workspace: Workspace;
  readonly subject: Subject;
  readonly habits: Habits;
  readonly corpus?: CorpusRef;
  readonly cases: readonly Case[];
  readonly seed: number;
  readonly thinkingBudget: number;
}

const asking = (content: string): Conversation => ({ messages: [{ role: 'user', content }] });

async function answerAll(
  { workspace, corpus, cases, seed, thinkingBudget }: LengthInput,
  speaker: LanguageModel,
  countTokens: (prompt: string) => number,
  context: JobContext,
  width = 1,
): Promise<void> {
  const texts = corpus ? (await loadCorpus(workspace, corpus)).documents.map(({ text }) => text) : [];
  const trialOf = async (one: Case): Promise<Trial> => {
    const started = performance.now();
    const maxNewTokens = answerTokens(one.task) + (speaker.thinks ? thinkingBudget : 0);
    const puzzle = puzzleFor(one, seed, texts);
    const { prompt, tokens } = fitPrompt(puzzle, one.length - maxNewTokens, countTokens);
    if (tokens + maxNewTokens > one.length) {
      const remedy = speaker.thinks ? 'or lower --thinking-budget' : 'or leave the task out';
      throw new UsageError(
        `With its reply, ${one.task} takes ${counted(tokens + maxNewTokens, 'token')}, which is over ${one.length.toLocaleString('en')}; choose longer --lengths, ${remedy}.`,
      );
    }
    const { text: reply, cutOff } = await speaker.reply(asking(prompt), {
      ...{ maxNewTokens, thinkingBudget, seed },
      signal: context.signal,
      onRead: progressReporter(context, 'Reading', tokens),
    });
    const [question, wanted] = [puzzle.question, [...puzzle.wanted]];
    const outcome = { reply, cutOff, score: scoreReply(reply, wanted), seconds: (performance.now() - started) / 1000 };
    return { ...one, promptTokens: tokens, question, wanted, ...outcome };
  };
  const early = new Map<number, Trial>();
  let next = 0;
  try {
    await spread(cases, width, async (one, index) => {
      early.set(index, await trialOf(one));
      for (let trial; (trial = early.get(next)); early.delete(next++)) context.report({ kind: 'trial', trial });
    });
  } finally {
    for (const trial of early.values()) context.report({ kind: 'trial', trial });
  }
}

/** Reports the replies in order as they come, so that a stop or a crash loses only those under way. */
export async function testLength(input: LengthInput, context: JobContext): Promise<void> {
  const { workspace, subject, habits } = input;
  if ('server' in subject) {
    const guess = (prompt: string): number => Math.ceil(estimateTokens((habits.system ?? '') + prompt));
    // One prompt for each server, since it may fill all the memory that the server has for them.
    const { server } = subject;
    return answerAll(input, new ServerModel(server, habits, context), guess, context, server.addresses.length);
  }
  await using engine = await openEngine(workspace, subject.model, subject.compute, subject.route, context);
  const format = new ChatFormat(engine.vocabulary, habits);
  await answerAll(input, engine.speaking(habits), (prompt) => format.prompt(asking(prompt)).length, context);
}
