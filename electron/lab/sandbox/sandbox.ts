// Runs JavaScript that nobody vouches for, in QuickJS compiled to WebAssembly. It is given no function of the host's,
// so it has no files, network or clock, and every run starts afresh.
import { createHash } from 'node:crypto';
import type { QuickJSContext, QuickJSHandle, QuickJSSyncVariant } from 'quickjs-emscripten-core';
import { z } from 'zod';
import { ranOutOfTime, withinTime } from '../time-limit.ts';

/** What the code did wrong, as the end of a sentence that begins with its name. */
export class SandboxError extends Error {}

export interface Source {
  /** Errors in the source of this name are given with their line. */
  readonly name?: string;
  readonly code: string;
}

const PAGES_PER_MEGABYTE = 16;
const MEGABYTES = { initial: 16, most: 128 };
const STACK_BYTES = 320 * 1024;
/** QuickJS pauses every 10,000 calls or turns of a loop. Unlike a clock, counting these gives one result everywhere. */
const MOST_PAUSES = 1000;
/** For long built-in operations, during which QuickJS does not pause. */
const MOST_MILLISECONDS = 5000;
const TOO_LONG = 'ran for too long';
const TOO_LARGE = `took more than ${MEGABYTES.most} MB of memory`;
const TOO_DEEP = 'called functions too deeply';

/** Makes chance and time repeatable: Math.random is a seeded Park-Miller generator, and it is always 1970. */
const prelude = (seed: number): string => `{
  let state = ${seed} % 2147483646 + 1;
  Math.random = () => (state = (state * 48271) % 2147483647) / 2147483647;
  Date.now = () => 0;
  Date = Date.prototype.constructor = new Proxy(Date, {
    apply: (Real) => new Real(0).toString(),
    construct: (Real, values, target) => Reflect.construct(Real, values.length ? values : [0], target),
  });
  globalThis.console = Object.fromEntries(
    ['log', 'info', 'warn', 'error', 'debug', 'table', 'assert'].map((name) => [name, () => {}]),
  );
}`;

/** Node's types leave it out. The window's type check reads this file too, and holds it to the DOM's. */
interface Memory {
  readonly buffer: ArrayBuffer;
  grow(pages: number): number;
  toFixedLengthBuffer(): ArrayBuffer;
  toResizableBuffer(): ArrayBuffer;
}
declare const WebAssembly: { Memory: new (pages: { initial: number; maximum: number }) => Memory };

async function loadEngine() {
  const { newQuickJSWASMModuleFromVariant, newVariant } = await import('quickjs-emscripten-core');
  // Its types describe the CommonJS build.
  const build = (await import('@jitl/quickjs-wasmfile-release-sync')).default as unknown as QuickJSSyncVariant;
  // QuickJS cannot measure its allocations in this build, so the limit is that of the whole memory.
  const memory = new WebAssembly.Memory({
    initial: MEGABYTES.initial * PAGES_PER_MEGABYTE,
    maximum: MEGABYTES.most * PAGES_PER_MEGABYTE,
  });
  const quickJs = await newQuickJSWASMModuleFromVariant(newVariant(build, { wasmMemory: memory }));
  return { quickJs, hasGrown: () => memory.buffer.byteLength > MEGABYTES.initial * 2 ** 20 };
}

/** One that ended its last run in good order. Any other is dropped whole. */
let spareEngine: Awaited<ReturnType<typeof loadEngine>> | undefined;

const Thrown = z.object({ name: z.string(), message: z.string(), stack: z.string().catch('') });

export function describeThrown(thrown: unknown, sources: readonly Source[]): string {
  const error = Thrown.safeParse(thrown).data;
  if (!error) return `threw ${JSON.stringify(thrown ?? null).slice(0, 200)}`;
  if (error.message === 'out of memory') return TOO_LARGE;
  if (error.message === 'stack overflow') return TOO_DEEP;
  const places = [...error.stack.matchAll(/([\w.-]+):(\d+)/g)];
  const line = places.find(([, file]) => sources.some(({ name }) => name === file))?.[2];
  return `threw ${`${error.name}: ${error.message}`.replace(/\s+/g, ' ').slice(0, 200)}${line ? ` at line ${line}` : ''}`;
}

function evaluate(context: QuickJSContext, sources: readonly Source[], hasGrown: () => boolean): unknown {
  const taken = (handle: QuickJSHandle): unknown => handle.consume((held): unknown => context.dump(held));
  const fail = (handle: QuickJSHandle): never => {
    const thrown = taken(handle);
    // With no room left, QuickJS cannot make the error that says so.
    throw new SandboxError(!thrown && hasGrown() ? TOO_LARGE : describeThrown(thrown, sources));
  };
  let last = context.undefined;
  for (const { name = 'sandbox', code } of sources) {
    last.dispose();
    const result = context.evalCode(code, name, { type: 'global' });
    last = result.error ? fail(result.error) : result.value;
  }
  const jobs = context.runtime.executePendingJobs();
  if (jobs.error) fail(jobs.error);
  const state = context.getPromiseState(last);
  if (state.type === 'pending') throw new SandboxError('waited for a promise that nothing fulfils');
  if (state.type === 'rejected') return fail(state.error);
  if (!state.notAPromise) last.dispose();
  return taken(state.value);
}

/** Runs the sources as scripts, one after the other. Gives the value of the last, awaited and copied as JSON would. */
export async function runSandboxed(...sources: readonly Source[]): Promise<unknown> {
  const waiting = spareEngine;
  spareEngine = undefined;
  const engine = waiting ?? (await loadEngine());
  const seed = createHash('sha256').update(JSON.stringify(sources)).digest().readUInt32LE();
  let pauses = 0;
  const context = engine.quickJs.newContext();
  context.runtime.setMaxStackSize(STACK_BYTES);
  context.runtime.setInterruptHandler(() => ++pauses > MOST_PAUSES);
  try {
    const value = withinTime(MOST_MILLISECONDS, () =>
      evaluate(context, [{ code: prelude(seed) }, ...sources], engine.hasGrown),
    );
    if (pauses > MOST_PAUSES) throw new SandboxError(TOO_LONG);
    if (!engine.hasGrown()) {
      context.dispose();
      spareEngine = engine;
    }
    return value;
  } catch (error) {
    if (pauses > MOST_PAUSES || ranOutOfTime(error)) throw new SandboxError(TOO_LONG);
    if (error instanceof SandboxError) throw error;
    // Some of QuickJS's recursion uses up the host's stack before its own.
    throw new SandboxError(error instanceof RangeError ? TOO_DEEP : 'crashed the sandbox', { cause: error });
  }
}
