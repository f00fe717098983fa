import { createHash } from 'node:crypto';
import { sum } from '../../../native/numbers.ts';
import type { LlamaEngine } from '../chat/llama-engine.ts';
import { ServerModel } from '../chat/server-model.ts';
import { capacityOf } from '../chat/server-work.ts';
import type { Compute } from '../devices/compute.ts';
import type { JobContext } from '../jobs/events.ts';
import { JobQueue } from '../jobs/queue.ts';
import type { ResolvedModel } from '../models/resolve.ts';
import { isCheckFailure } from './check-failure.ts';
import { checkerFor, type Checker } from './checks.ts';
import { doubtAbout, localJudge, remoteJudge, type Judge } from './judges.ts';
import { partReader } from './parts.ts';
import { weightsKey, type SettledReward } from './settle.ts';
import type { Attempt, Score } from './spec.ts';
import { aboutCheck, checksOf, hasJudge, rangeOf, type NamedCheck, type Term } from './terms.ts';

export interface Scorer extends AsyncDisposable {
  /** How many attempts keep its judges busy. */
  readonly width: number;
  /** Throws only if a judge cannot be asked, since zeros in place of its verdicts would teach the wrong thing. */
  score(attempt: Attempt, signal?: AbortSignal): Promise<Score>;
}

const REMEMBERED = 10_000;
/** As many as a usual group has. */
const EQUAL_REPLIES = 8;

/** A group's replies are often equal. Failures are kept too, as one that hangs costs the most. */
function remembering(checker: Checker, keyOf: (answer: Parameters<Checker>[0]) => unknown): Checker {
  const known = new Map<string, Promise<number>>();
  return (answer, signal) => {
    const key = createHash('sha256')
      .update(JSON.stringify(keyOf(answer)))
      .digest('base64');
    const outcome =
      known.get(key) ??
      (async () => checker(answer, signal))().catch((error: unknown) => {
        if (!isCheckFailure(error)) known.delete(key);
        throw error;
      });
    if (known.size >= REMEMBERED) known.clear();
    known.set(key, outcome);
    return outcome;
  };
}

type AttemptChecker = (attempt: Attempt, signal?: AbortSignal) => number | Promise<number>;

async function openCheck(check: NamedCheck, judges: ReadonlyMap<string, Judge>): Promise<AttemptChecker> {
  let checker: Checker;
  if (check.kind === 'judge') {
    const [judge, { criterion }] = [lookUp(judges, check.name), check];
    checker = remembering(
      async ({ answer, reference, attempt: { question } }, signal) =>
        Number(answer !== '' && (await judge({ question, reference, answer, criterion }, signal))),
      ({ answer, reference, attempt }) => [answer, reference, attempt.question],
    );
  } else {
    checker = await checkerFor(check);
    if (check.kind === 'script' || check.kind === 'tests') checker = remembering(checker, ({ attempt }) => attempt);
  }
  const part = partReader(check.part);
  return (attempt, signal) => {
    const answer = part.ofReply(attempt.text);
    return answer === undefined
      ? 0
      : checker({ answer, reference: part.ofReference(attempt.reference), attempt }, signal);
  };
}

function lookUp<Value>(values: ReadonlyMap<string, Value>, name: string): Value {
  const value = values.get(name);
  if (value === undefined) throw new Error(`The reward's check "${name}" was not settled.`);
  return value;
}

async function scoreOnce(
  whole: Term,
  checkers: ReadonlyMap<string, AttemptChecker>,
  attempt: Attempt,
  signal?: AbortSignal,
): Promise<Score> {
  const components = new Map<string, number>();
  let failure: string | undefined;

  async function unweighted(term: Term): Promise<number> {
    if (!('of' in term)) {
      signal?.throwIfAborted();
      try {
        return await lookUp(checkers, term.name)(attempt, signal);
      } catch (error) {
        if (!isCheckFailure(error)) throw error;
        failure ??= aboutCheck(term, error);
        return 0;
      }
    }
    const values: number[] = [];
    for (const inner of term.of.toSorted((a, b) => Number(hasJudge(a)) - Number(hasJudge(b)))) {
      const isNeedless = term.kind === 'max' && hasJudge(inner) && Math.max(...values) >= rangeOf(inner).high;
      if (!isNeedless) values.push(await valueOf(inner));
    }
    return term.kind === 'max' ? Math.max(...values) : sum(values);
  }

  async function valueOf(term: Term): Promise<number> {
    const value = await unweighted(term);
    if (term.name) components.set(term.name, value);
    // Adding 0 turns -0 into 0.
    return (term.weight ?? 1) * value + 0;
  }

  const reward = await valueOf(whole);
  return { reward, components: Object.fromEntries(components), ...(failure && { failure }) };
}

/** Loads the local judges, each model once. */
export async function openScorer(settled: SettledReward, compute: Compute, context: JobContext): Promise<Scorer> {
  const engines = new Map<string, LlamaEngine>();
  const close = async (): Promise<void> => {
    for (const engine of engines.values()) await engine[Symbol.asyncDispose]();
  };
  const load = async (model: ResolvedModel): Promise<LlamaEngine> => {
    const { LlamaEngine } = await import('../chat/llama-engine.ts');
    const engine = await LlamaEngine.open(model, compute, context);
    engines.set(weightsKey(model), engine);
    context.report({ kind: 'progress', label: 'Trying the judge' });
    const message = await doubtAbout(localJudge(engine), model.name, context.signal);
    if (message) context.report({ kind: 'notice', message });
    return engine;
  };
  try {
    const judges = new Map<string, Judge>();
    for (const { check, model } of settled.judges) {
      if ('url' in model) judges.set(check, remoteJudge(new ServerModel(model, { thinking: 'off' }, context)));
      else {
        const engine = engines.get(weightsKey(model)) ?? (await load(model));
        judges.set(check, localJudge(engine));
      }
    }
    const checkers = new Map<string, AttemptChecker>();
    // An engine reads one prompt at a time, and each sandbox takes memory. Only servers are asked side by side.
    const turns = new JobQueue();
    for (const check of checksOf(settled.term)) {
      const checker = await openCheck(check, judges);
      const inTurn: AttemptChecker = (attempt, signal) =>
        turns.run(async () => {
          signal?.throwIfAborted();
          return checker(attempt, signal);
        }, new AbortController().signal);
      const isRemote = settled.judges.some((judge) => judge.check === check.name && 'url' in judge.model);
      checkers.set(check.name, isRemote ? checker : inTurn);
    }
    const models = settled.judges.map(({ model }) => model);
    return {
      // Equal replies wait for one verdict, and would leave a server's other places empty.
      width: models.some((model) => 'url' in model) ? EQUAL_REPLIES * capacityOf(models, context) : 1,
      score: (attempt, signal) => scoreOnce(settled.term, checkers, attempt, signal),
      [Symbol.asyncDispose]: close,
    };
  } catch (error) {
    await close();
    throw error;
  }
}
