import { createContext, Script } from 'node:vm';
import { errorCode } from './errors.ts';

const script = new Script('work()');
const context = createContext();

export const ranOutOfTime = (error: unknown): boolean => errorCode(error) === 'ERR_SCRIPT_EXECUTION_TIMEOUT';

/** Ends synchronous work that does not end by itself, such as decoding a damaged page or matching a bad pattern. */
export function withinTime<T>(milliseconds: number, work: () => T): T {
  context.work = work;
  try {
    return script.runInContext(context, { timeout: Math.ceil(milliseconds) }) as T;
  } finally {
    context.work = undefined;
  }
}
