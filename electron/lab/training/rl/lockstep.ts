// Runs many trajectories side by side, so that the calls which they wait for are decoded as one batch.
import type { Call, Request, Trajectory } from '../../../../native/generate/call.ts';
import { at } from '../../../../native/numbers.ts';

export interface Wanted extends Pick<Request, 'prompt' | 'maxNewTokens'> {
  /** The call ends once it holds one of these. */
  readonly stops?: readonly string[];
  /** Written with the adapter off, and no part of the trajectory. */
  readonly isAside?: boolean;
}

/** Has the policy write one call. */
export type Write = (wanted: Wanted) => Promise<Call>;

interface Waiting {
  readonly player: number;
  readonly wanted: Wanted;
  readonly resolve: (call: Call) => void;
  readonly reject: (error: unknown) => void;
}

/** A round begins when every player waits or is done, and is in their order, so that timing never changes a batch. */
export async function inLockstep<Result>(
  players: readonly ((write: Write) => Promise<Result>)[],
  writeAll: (round: readonly (Wanted & { readonly player: number })[]) => Promise<Call[]>,
): Promise<{ result: Result; trajectory: Trajectory }[]> {
  const trajectories = players.map((): Call[] => []);
  const busy = new Set(players.keys());
  const done = new Set<number>();
  let waiting: Waiting[] = [];
  let failure: { error: unknown } | undefined;
  let wake = (): void => undefined;
  const rest = (player: number): void => {
    busy.delete(player);
    if (busy.size === 0) wake();
  };

  const results = players.map(async (play, player) => {
    const write: Write = (wanted) =>
      new Promise((resolve, reject) => {
        waiting.push({ player, wanted, resolve, reject });
        rest(player);
      });
    try {
      return await play(write);
    } catch (error) {
      failure ??= { error };
      return undefined as never;
    } finally {
      done.add(player);
      rest(player);
    }
  });

  for (;;) {
    if (busy.size > 0) await new Promise<void>((resolve) => (wake = resolve));
    const round = waiting.sort((a, b) => a.player - b.player);
    if (round.length === 0) break;
    waiting = [];
    const asked = round.map(({ player, wanted }) => ({ ...wanted, player }));
    const calls = failure ? [] : await writeAll(asked).catch((error: unknown) => void (failure = { error }));
    for (const [index, { player, wanted, resolve, reject }] of round.entries()) {
      if (!done.has(player)) busy.add(player);
      const call = calls?.[index];
      if (call) {
        if (!wanted.isAside) at(trajectories, player).push(call);
        resolve(call);
      } else reject(failure?.error);
    }
  }
  if (failure) throw failure.error;
  return (await Promise.all(results)).map((result, player) => ({ result, trajectory: at(trajectories, player) }));
}
