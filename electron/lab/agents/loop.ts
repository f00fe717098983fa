// The one loop of research: it answers users, is recorded for teaching, and is what reinforcement learning trains.
import { at } from '../../../native/numbers.ts';
import type { LanguageModel, ReplyOptions, Stretch } from '../chat/language-model.ts';
import { UsageError } from '../errors.ts';
import { alarmAfter, either } from '../jobs/signals.ts';
import { lastBox } from '../rewards/parts.ts';
import { actionOf, isTool, readBlocks, type Block } from './blocks.ts';
import { observe, RepeatGuard, WARNINGS, withWarning } from './calling.ts';
import { grammarOf, keepsForm, type Leave } from './form.ts';
import { countTokens, Meter } from './meter.ts';
import { ToolName, type ResearchSettings } from './settings.ts';
import { STRATEGIES } from './strategies/strategies.ts';
import type { History, Room, Step, Strategy } from './strategies/strategy.ts';
import type { Observation, Tools } from './tools/tool.ts';
import type { Ending, TraceEntry, Usage } from './trace.ts';

export interface ResearchTask {
  readonly question: string;
  readonly settings: ResearchSettings;
  readonly tools: Tools;
  /** Writes summaries. */
  readonly assistant: LanguageModel;
  /** In training, a step without a call or an answer ends the run, and is not asked for again. */
  readonly isStrict?: boolean;
  /** A server may stall, so it is not waited for long after the time is up. */
  readonly isServed?: boolean;
}

/** The limit on tokens is for each step. */
export interface RunOptions extends Pick<ReplyOptions, 'signal' | 'temperature' | 'seed' | 'maxNewTokens'> {
  readonly onTrace?: (entry: Omit<TraceEntry, 'run'>) => void;
}

export interface ResearchRun {
  readonly question: string;
  readonly steps: readonly Step[];
  readonly summary?: string;
  /** Undefined if it gave none, even when told to. */
  readonly answer?: string;
  readonly ending: Ending;
  /** Whether it kept the strategy's form throughout, and ended its last reply by itself. */
  readonly inForm: boolean;
  readonly cutOff: boolean;
  readonly usage: Usage;
}

const STEP_TOKENS = 512;
const MOST_IN_A_ROW = { repeats: 3, malformed: 2 };
const SUMMARY_TEMPERATURE = 0.6;
const STOPS = ToolName.options.map((tool) => `</${tool}>`);

/** The longest prompt. As in ReSum it leaves 1,000 tokens for a step, or else a quarter of a small window. */
export const limitOf = (window: number): number => window - Math.min(1000, Math.floor(window / 4));

export const answerIn = ({ text }: Block): string => lastBox(text) ?? text;

/** Seconds in which a server may end its step and answer, once the time is up: as long again, within these bounds. */
export const overtimeOf = (maxSeconds: number): number => Math.min(30, Math.max(5, maxSeconds));

class Loop {
  readonly #strategy: Strategy;
  readonly #guard: RepeatGuard;
  readonly #meter = new Meter();
  readonly #room: Room;
  readonly #deadline: number;
  /** When the time is up, these stop a tool, and a little later a server. */
  readonly #alarms: { readonly tool?: AbortSignal; readonly model?: AbortSignal } = {};
  #history: History;
  #malformedInARow = 0;

  constructor(
    private readonly model: LanguageModel,
    private readonly task: ResearchTask,
    private readonly options: RunOptions,
  ) {
    const { question, settings } = task;
    const { agent, tools, window, maxSeconds } = settings;
    this.#strategy = STRATEGIES[agent];
    this.#guard = new RepeatGuard(this.#strategy);
    this.#history = { question, tools, steps: [], from: 0 };
    if (maxSeconds) {
      const model = task.isServed ? alarmAfter(maxSeconds + overtimeOf(maxSeconds)) : undefined;
      this.#alarms = { tool: alarmAfter(maxSeconds), model };
    }
    this.#deadline = performance.now() + 1000 * (maxSeconds ?? Infinity);
    this.#room = {
      window,
      limit: limitOf(window),
      count: (view) => countTokens(model, view),
      aside: (conversation, tokens, grammar) => this.#aside(conversation, tokens, grammar),
    };
  }

  async run(): Promise<ResearchRun> {
    try {
      return await this.#research();
    } catch (error) {
      if (!this.#alarms.model?.aborted || this.options.signal?.aborted) throw error;
      this.#tell('warning', 'The time ran out while the server was replying.');
      return this.#end({ said: { text: '' }, blocks: [] }, false, 'time');
    }
  }

  get #modelSignal(): AbortSignal | undefined {
    return this.#alarms.model ? either(this.#alarms.model, this.options.signal) : this.options.signal;
  }

  async #research(): Promise<ResearchRun> {
    const { limit, window } = this.#room;
    if (this.#size() > limit)
      throw new UsageError(
        `The question and the instructions take ${this.#size()} tokens, too many for a window of ${window}; raise --window.`,
      );
    for (let ending: Ending | undefined; ;) {
      const mustSearch = this.#history.steps.length < this.task.settings.minSteps;
      const { step, cutOff } = await this.#write(ending ? 'answer' : mustSearch ? 'tool' : 'either');
      const action = actionOf(step.blocks);
      // Only a server that ignores the grammar can answer too soon.
      const isHasty = mustSearch && !ending && !this.task.isStrict;
      if (action?.tag === 'answer' && !isHasty) return this.#end(step, cutOff, ending ?? 'answered', answerIn(action));
      if (ending || (!action && this.task.isStrict)) return this.#end(step, cutOff, ending ?? 'format');
      const observation = await this.#carryOut(action);
      this.#history = { ...this.#history, steps: [...this.#history.steps, { ...step, observation }] };
      ending = this.#spent() ?? (await this.#makeRoom());
      if (ending) this.#demandAnswer();
    }
  }

  #size(): number {
    return this.#room.count(this.#strategy.view(this.#history));
  }

  #tell(kind: TraceEntry['kind'], text: string, more: Partial<TraceEntry> = {}): void {
    this.options.onTrace?.({ step: this.#history.steps.length + 1, kind, text, ...more });
  }

  async #write(leave: Leave): Promise<{ step: Step; cutOff: boolean }> {
    const { temperature, seed = 0, maxNewTokens = STEP_TOKENS } = this.options;
    const { steps, tools } = this.#history;
    const { window, limit } = this.#room;
    // A step of a small window must leave room for its result.
    const tokens = Math.max(1, Math.min(maxNewTokens, window - this.#size(), Math.max(window - limit, window >> 2)));
    const grammar = grammarOf(this.#strategy.form, { isFirst: steps.length === 0, leave, tools, tokens });
    const { text, ids, cutOff } = await this.#meter.call(
      this.model,
      this.#strategy.view(this.#history),
      { stops: STOPS, grammar },
      // With one seed for all, like prompts would get like steps.
      { signal: this.#modelSignal, temperature, maxNewTokens: tokens, seed: (1009 * seed + steps.length) % 2 ** 31 },
    );
    const blocks = readBlocks(text);
    if (blocks.length === 0 && text.trim()) this.#tell('think', text.trim());
    for (const block of blocks) {
      const { tag } = block;
      if (isTool(tag)) this.#tell('call', block.text, { tool: tag });
      else this.#tell(tag, tag === 'answer' ? answerIn(block) : block.text);
    }
    return { step: { said: { text, ids }, blocks }, cutOff };
  }

  async #carryOut(action: Block | undefined): Promise<Observation> {
    this.#malformedInARow = action ? 0 : this.#malformedInARow + 1;
    if (!action || action.tag === 'answer') {
      const text = action ? WARNINGS.haste : WARNINGS.format;
      this.#tell('warning', text);
      return { text, failed: true };
    }
    this.#meter.usage.toolCalls++;
    const signals = { run: this.options.signal, tool: either(this.#alarms.tool, this.options.signal) };
    const result = await observe(action, this.#history, this.task.tools, signals);
    const { shown, warning } = this.#guard.review(action, result, this.#history);
    if (shown.text) this.#tell('result', shown.text, { tool: ToolName.parse(action.tag), failed: shown.failed });
    if (warning) this.#tell('warning', warning);
    return warning ? withWarning(shown, warning) : shown;
  }

  #spent(): Ending | undefined {
    const { maxSteps, minSteps, maxTokens = Infinity } = this.task.settings;
    const { length } = this.#history.steps;
    if (length >= maxSteps) return 'steps';
    if (this.#meter.usage.writtenTokens >= maxTokens) return 'tokens';
    // A timer may fire a little before the clock says so, or not at all while a local model holds the thread.
    if (this.#alarms.tool?.aborted || performance.now() >= this.#deadline) return 'time';
    if (length < minSteps) return undefined;
    if (this.#malformedInARow >= MOST_IN_A_ROW.malformed) return 'format';
    return this.#guard.inARow >= MOST_IN_A_ROW.repeats ? 'repeats' : undefined;
  }

  async #makeRoom(): Promise<Ending | undefined> {
    const before = this.#history;
    this.#history = (await this.#strategy.makeRoom?.(before, this.#room)) ?? before;
    const { summary, from, steps } = this.#history;
    if (summary !== undefined && from > before.from) this.#tell('summary', summary, { step: steps.length });
    return this.#size() > this.#room.limit ? 'window' : undefined;
  }

  /** The demand follows the last result, or takes its place; and the oldest steps go if an answer still has no room. */
  #demandAnswer(): void {
    const { steps } = this.#history;
    const last = at(steps, steps.length - 1);
    const { limit, window } = this.#room;
    const endWith = (observation: Observation): void => {
      const from = Math.min(this.#history.from, steps.length - 1);
      const ended = { ...last, observation: withWarning(observation, WARNINGS.demand) };
      this.#history = { ...this.#history, from, steps: [...steps.slice(0, -1), ended] };
    };
    endWith(last.observation ?? { text: '' });
    if (this.#size() > limit) endWith({ text: '' });
    while (this.#size() > (limit + window) / 2 && this.#history.from < steps.length)
      this.#history = { ...this.#history, from: this.#history.from + 1 };
    this.#tell('warning', WARNINGS.demand, { step: steps.length });
  }

  /** A summary that fails costs the run nothing but room. */
  async #aside(...[conversation, maxNewTokens, grammar]: Parameters<Room['aside']>): Promise<string> {
    const { signal, seed = 0 } = this.options;
    const options = { signal: this.#modelSignal, seed, maxNewTokens, temperature: SUMMARY_TEMPERATURE };
    try {
      const step = { stops: ['</summary>'], grammar };
      return (await this.#meter.call(this.task.assistant, { conversation, soFar: [] }, step, options)).text;
    } catch {
      signal?.throwIfAborted();
      return '';
    }
  }

  #end(last: Step, cutOff: boolean, ending: Ending, answer?: string): ResearchRun {
    const { form, view, isWellFormed } = this.#strategy;
    const { question, summary } = this.#history;
    const steps = [...this.#history.steps, last];
    const whole = (stretches: readonly Stretch[]): string => stretches.map(({ text }) => text).join('');
    const isKept =
      isWellFormed?.(whole(view({ ...this.#history, steps, from: 0 }).soFar)) ??
      steps.every(({ said }, index) => keepsForm(form, said.text, index === 0));
    const inForm = isKept && answer !== undefined && !cutOff;
    return { question, steps, summary, answer, ending, inForm, cutOff, usage: this.#meter.usage };
  }
}

export const runResearch = (model: LanguageModel, task: ResearchTask, options: RunOptions): Promise<ResearchRun> =>
  new Loop(model, task, options).run();
