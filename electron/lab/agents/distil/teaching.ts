// The part of a distillation that asks models, each thing once: for a run of a question, and for its new thoughts.
import path from 'node:path';
import type { LanguageModel } from '../../chat/language-model.ts';
import type { Conversation } from '../../chat/messages.ts';
import { keyOf } from '../../documents/asking/reading-cache.ts';
import type { CorpusRef } from '../../documents/library/corpus.ts';
import { UsageError } from '../../errors.ts';
import type { Speaker } from '../../models/resolve.ts';
import { recordingsFolder, type Workspace } from '../../workspace/workspace.ts';
import { briefed } from '../briefed.ts';
import { runResearch } from '../loop.ts';
import type { ResearchSettings } from '../settings.ts';
import type { Step } from '../strategies/strategy.ts';
import type { Tools } from '../tools/tool.ts';
import { identityOf, type Voices } from '../../chat/voices.ts';
import { researchersOf, type Cast } from './cast.ts';
import { Recordings } from './recording.ts';
import type { DistilRequest } from './request.ts';
import { rewriteThoughts, THOUGHT } from './rewrite.ts';
import { teamOf } from './team.ts';

/** The first attempt is greedy, and so would all others be. */
const LATER_TEMPERATURE = 0.7;

export interface Course {
  readonly request: DistilRequest;
  readonly cast: Cast;
  readonly settings: ResearchSettings;
}

/** Another teacher, text or setting gives other runs, and so has another folder. */
export async function folderFor(workspace: Workspace, { request, cast, settings }: Course, corpus: CorpusRef) {
  const { system, thinking, maxNewTokens } = request;
  const teachers = await Promise.all(researchersOf(cast).map(identityOf));
  const texts = corpus.documents.map(({ name, version }) => [name, version]);
  return path.join(recordingsFolder(workspace), keyOf(teachers, texts, settings, system, thinking, maxNewTokens));
}

export interface Lesson {
  attempt(index: number): Promise<Step[]>;
  rewrite?: (steps: readonly Step[]) => Promise<Step[] | undefined>;
}

export class Teaching {
  /** Runs that were not recorded before. */
  recorded = 0;

  constructor(
    private readonly course: Course,
    private readonly folder: string,
    private readonly voices: Voices,
    private readonly toolbox: () => Tools,
    private readonly signal: AbortSignal,
  ) {}

  async of(question: string): Promise<Lesson> {
    const { request, cast, settings } = this.course;
    const recordings = await Recordings.open(this.folder, question);
    const lesson: Lesson = {
      attempt: (index) => {
        const { temperature = index === 0 ? 0 : LATER_TEMPERATURE, seed = 0 } = request;
        return recordings.steps([index, temperature, seed], () =>
          this.#run(question, temperature, Math.floor(2 ** 31 * lotOf(question, index, seed))),
        );
      },
    };
    const { rewriter } = cast;
    if (!rewriter) return lesson;
    const identity = await identityOf(rewriter);
    const write = (prompt: Conversation) => recordings.text([identity, prompt], () => this.#thought(rewriter, prompt));
    return { ...lesson, rewrite: (steps) => rewriteThoughts(question, steps, settings, write) };
  }

  async #run(question: string, temperature: number, seed: number) {
    const { request, cast, settings } = this.course;
    const { system, thinking, maxNewTokens } = request;
    const voice = async (speaker: Speaker, callsTools = false): Promise<LanguageModel> =>
      briefed(await this.voices.of(speaker, { callsTools, thinking }), system);
    const { team, teacher } = cast;
    const members = team && {
      planner: await voice(team.planner),
      searcher: await voice(team.searcher, true),
      reflector: await voice(team.reflector),
      verifier: await voice(team.verifier),
    };
    const model = members ? teamOf(members, settings) : await voice(teacher, true);
    const assistant = members?.reflector ?? (await voice(teacher));
    const isServed = researchersOf(cast).some((speaker) => 'url' in speaker);
    const task = { question, settings, tools: this.toolbox(), assistant, isServed };
    const run = await runResearch(model, task, { signal: this.signal, temperature, seed, maxNewTokens });
    // It says nothing of the teacher, so it is not recorded.
    if (isServed && run.ending === 'time' && run.steps.at(-1)?.said.text === '')
      throw new UsageError('The server did not reply in time; look at its log, or raise --max-seconds.');
    this.recorded++;
    return run;
  }

  async #thought(rewriter: Speaker, prompt: Conversation): Promise<string> {
    const model = await this.voices.of(rewriter, { callsTools: false });
    const step = { soFar: [], stops: [], grammar: THOUGHT.grammar };
    return (await model.reply(prompt, { signal: this.signal, temperature: 0, maxNewTokens: THOUGHT.tokens, step }))
      .text;
  }
}

/** From 0 to 1. It goes by the question and not by its line, so rows may be added or moved. */
export const lotOf = (...parts: readonly unknown[]): number => parseInt(keyOf(...parts).slice(0, 8), 16) / 2 ** 32;
