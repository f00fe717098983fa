import { createContext, Script } from 'node:vm';

const script = new Script('work()');
const context = createContext();

/** Ends synchronous work that does not end by itself, as hyparquet's decoding of some damaged pages does not. */
export function withinTime<T>(milliseconds: number, work: () => T): T {
  context.work = work;
  try {
    return script.runInContext(context, { timeout: Math.ceil(milliseconds) }) as T;
  } finally {
    context.work = undefined;
  }
}
