export const alarmAfter = (seconds: number): AbortSignal =>
  AbortSignal.timeout(Math.min(2 ** 31 - 1, Math.ceil(1000 * seconds)));

/** A joined signal holds its sources weakly, and an alarm that is collected never fires. */
const held = new WeakMap<AbortSignal, readonly AbortSignal[]>();

export function either(...signals: readonly (AbortSignal | undefined)[]): AbortSignal {
  const sources = signals.filter((signal) => signal !== undefined);
  // eslint-disable-next-line no-restricted-properties
  const joined = AbortSignal.any(sources);
  held.set(joined, sources);
  return joined;
}
