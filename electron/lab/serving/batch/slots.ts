import type { LlamaContext, LlamaContextSequence } from 'node-llama-cpp';
import { at, commonPrefixLength } from '../../../../native/numbers.ts';
import { NO_SHIFTING } from '../../chat/loaded-model.ts';
import { shapeFor, type Room, type Shape } from './shape.ts';

/** A shorter shared start saves less than a gap between busy sequences costs. */
const WORTH_KEEPING = 64;

export interface Slot {
  readonly place: number;
  readonly sequence: LlamaContextSequence;
}

/** A reply's wish for a slot. */
export interface Need {
  /** Replies are served in this order, also after they have given a slot up. */
  readonly ticket: number;
  readonly tokens: readonly number[];
  readonly length: number;
}

interface Waiter extends Need {
  readonly grant: (slot: Slot) => void;
  readonly fail: (error: unknown) => void;
}

/** Lends out the sequences of one context, and makes a new context when the replies need more or longer ones. */
export class Slots {
  #context: LlamaContext | undefined;
  #shape: Shape = { sequences: 0, length: 0 };
  #free: Slot[] = [];
  readonly #lent = new Map<Slot, Need>();
  #waiting: Waiter[] = [];
  #isRebuilding = false;
  #isRecalling = false;

  constructor(
    private room: Room,
    private readonly measureRoom: () => Promise<Room>,
    private readonly createContext: (shape: Shape) => Promise<LlamaContext>,
  ) {}

  /** Whether a reply may go on in the slot that it has, up to this length. If not, it must give it back. */
  mayKeep(length: number): boolean {
    return !this.#isRecalling && length <= this.#shape.length;
  }

  /** `held` is given back in the same move, so that no later reply slips in. */
  async take(need: Need, signal: AbortSignal | undefined, held?: Slot): Promise<Slot> {
    let leave = (): void => undefined;
    try {
      return await new Promise<Slot>((grant, fail) => {
        const waiter = { ...need, grant, fail };
        leave = () => this.#dismiss([waiter], signal?.reason);
        signal?.addEventListener('abort', leave);
        this.#waiting = [...this.#waiting, waiter].sort((a, b) => a.ticket - b.ticket);
        if (signal?.aborted) leave();
        if (held) this.giveBack(held);
        else this.#lend();
      });
    } finally {
      signal?.removeEventListener('abort', leave);
    }
  }

  giveBack(slot: Slot): void {
    this.#lent.delete(slot);
    this.#free = [...this.#free, slot].sort((a, b) => a.place - b.place);
    this.#lend();
  }

  #dismiss(waiters: readonly Waiter[], error: unknown): void {
    this.#waiting = this.#waiting.filter((waiter) => !waiters.includes(waiter));
    for (const waiter of waiters) waiter.fail(error);
    this.#lend();
  }

  #wantedShape(): Shape {
    const next = [...this.#lent.values(), ...this.#waiting].slice(0, this.room.parallel);
    return shapeFor(
      this.room,
      next.map(({ length }) => length),
    );
  }

  /** Whether a reply whose turn it is needs a longer slot, or replies wait that a new context would have room for. */
  #isOutgrown(): boolean {
    const [{ sequences, length }, due] = [this.#shape, this.#waiting.slice(0, this.#free.length)];
    if (due.some((waiter) => waiter.length > length)) return true;
    return this.#waiting.length > due.length && this.#wantedShape().sequences > sequences;
  }

  #lend(): void {
    if (this.#isRebuilding) return;
    this.#isRecalling = this.#isOutgrown();
    if (this.#isRecalling) {
      if (this.#lent.size === 0) void this.#rebuild();
      return;
    }
    for (const waiter of this.#waiting.splice(0, this.#free.length)) {
      const slot = at(this.#free.splice(this.#bestFor(waiter), 1), 0);
      this.#lent.set(slot, waiter);
      waiter.grant(slot);
    }
  }

  /** Of the free slots, the one that holds most of the prompt already, or else the first. */
  #bestFor({ tokens }: Need): number {
    const worth = this.#free.map(({ sequence }) =>
      Math.floor(commonPrefixLength<number>(tokens, sequence.contextTokens) / WORTH_KEEPING),
    );
    return worth.indexOf(Math.max(...worth));
  }

  async #rebuild(): Promise<void> {
    this.#isRebuilding = true;
    [this.#free, this.#shape] = [[], { sequences: 0, length: 0 }];
    try {
      await this.#context?.dispose();
      this.room = await this.measureRoom();
      if (this.#waiting.length > 0) await this.#open(this.#wantedShape());
    } catch (error) {
      this.#dismiss(this.#waiting, error);
    }
    this.#isRebuilding = false;
    this.#lend();
  }

  async #open(shape: Shape): Promise<void> {
    const context = await this.createContext(shape).catch((error: unknown) => {
      if (shape.sequences === 1) throw error;
    });
    if (!context) {
      // A graphics card may have less memory than the budget, which is the machine's.
      this.room = { ...this.room, parallel: Math.floor(shape.sequences / 2) };
      return this.#open({ ...shape, sequences: this.room.parallel });
    }
    [this.#context, this.#shape] = [context, shape];
    this.#free = Array.from({ length: shape.sequences }, (_, place) => ({
      place,
      sequence: context.getSequence({ contextShift: NO_SHIFTING, checkpoints: { interval: false } }),
    }));
  }
}
