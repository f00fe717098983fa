// Runs code as a console would: it gives what the code logs, and then its last value.
import { z } from 'zod';
import { statementsOf } from './program.ts';
import { describeThrown, runSandboxed, SandboxError } from './sandbox.ts';

export interface Printout {
  readonly printed: string;
  /** As a SandboxError words it. What was printed before it stands. */
  readonly failure?: string;
}

const Outcome = z.object({ printed: z.string(), failed: z.boolean(), thrown: z.unknown().optional() });

/** Values become text inside the sandbox, where the limits hold, and since JSON would lose NaN, maps and big integers. */
const recorder = (characters: number): string => `globalThis.record = (main) => {
  delete globalThis.record;
  let printed = '';
  const show = (value, outer = []) => {
    if (typeof value === 'string') return outer.length ? JSON.stringify(value) : value;
    if (typeof value === 'function') return '[function]';
    if (value === null || typeof value !== 'object' || value instanceof Error || value instanceof RegExp) return String(value);
    if (value instanceof Date) return String(value.toJSON());
    if (outer.includes(value)) return '[circular]';
    const inner = (item) => show(item, [...outer, value]);
    if (value[Symbol.iterator]) {
      const items = [];
      for (const item of value) if (items.push(inner(item)) > ${characters}) break;
      return '[' + items.join(', ') + ']';
    }
    return '{' + Object.entries(value).map(([key, item]) => key + ': ' + inner(item)).join(', ') + '}';
  };
  const print = (...values) => {
    if (printed.length < ${characters})
      printed = (printed + values.map((value) => show(value)).join(' ') + '\\n').slice(0, ${characters});
  };
  for (const name of ['log', 'info', 'warn', 'error', 'debug', 'table']) console[name] = print;
  const copied = (error) => (error instanceof Error ? { name: error.name, message: error.message, stack: error.stack } : error);
  return main()
    .then((value) => value === undefined || print(value))
    .then(() => ({ printed, failed: false }), (error) => ({ printed, failed: true, thrown: copied(error) }));
}`;

/** On the same lines, as a function that returns the last expression. So it may also `await` and `return`. */
function asFunction(code: string): string {
  const statements = statementsOf(code, { mayReturn: true }).filter(({ type }) => type !== 'EmptyStatement');
  if (statements.some(({ type }) => /^(?:Import|Export)/.test(type)))
    throw new SandboxError('uses import or export, but there are no modules');
  const last = statements.at(-1);
  const body =
    last?.type === 'ExpressionStatement' ? `${code.slice(0, last.start)};return ${code.slice(last.start)}` : code;
  return `async () => {${body}\n}`;
}

/** Keeps only the first so many characters. */
export async function runSnippet(code: string, characters: number): Promise<Printout> {
  try {
    const source = { name: 'snippet', code: `record(${asFunction(code)})` };
    const outcome = Outcome.safeParse(await runSandboxed({ code: recorder(characters) }, source)).data;
    if (!outcome) throw new SandboxError('gave nothing that can be printed');
    const { printed, failed, thrown } = outcome;
    return { printed: printed.trimEnd(), failure: failed ? describeThrown(thrown, [source]) : undefined };
  } catch (error) {
    if (error instanceof SandboxError) return { printed: '', failure: error.message };
    throw error;
  }
}
