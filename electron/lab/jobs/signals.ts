/** Whoever joins it to another signal must hold on to it, or Node may collect it before it fires. */
export const alarmAfter = (seconds: number): AbortSignal =>
  AbortSignal.timeout(Math.min(2 ** 31 - 1, Math.ceil(1000 * seconds)));

export const either = (...signals: readonly (AbortSignal | undefined)[]): AbortSignal =>
  AbortSignal.any(signals.filter((signal) => signal !== undefined));
