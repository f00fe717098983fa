// How many sequences a context holds, and how long each. llama.cpp gives every sequence the same room.
import { WORKING_BYTES } from '../../chat/engine-bytes.ts';
import { cacheBytes } from '../../context/costs.ts';
import type { Traits } from '../../context/traits.ts';

const SHORTEST = 1024;
const FEWEST_OF_SEVERAL = 4;
/** Of the memory that is left, what sequences may take to go side by side. One alone may take all. */
const SHARE_FOR_SEVERAL = 0.5;

export interface Shape {
  readonly sequences: number;
  readonly length: number;
}

export interface Room {
  readonly traits: Traits;
  /** For the weights and the context. */
  readonly bytes: number;
  /** The most sequences at once. */
  readonly parallel: number;
}

const powerOfTwo = (least: number): number => 2 ** Math.ceil(Math.log2(least));

const spareBytes = ({ traits, bytes }: Omit<Room, 'parallel'>): number => bytes - traits.weightBytes - WORKING_BYTES;

/** The most tokens of a prompt and its reply: the trained length, if memory allows. */
export function windowOf(room: Omit<Room, 'parallel'>): number {
  const { traits } = room;
  const affordable = Math.floor((spareBytes(room) - traits.stateBytes) / (cacheBytes(traits, 'f16', 1) || 1));
  return Math.min(traits.trainedLength, Math.max(SHORTEST, affordable));
}

/** For replies that need these lengths. Both sizes go in doublings, since a change means reading every prompt again. */
export function shapeFor(room: Room, lengths: readonly number[]): Shape {
  const longest = Math.max(...lengths);
  const length = Math.max(longest, Math.min(windowOf(room), Math.max(SHORTEST, powerOfTwo(longest))));
  const wanted = lengths.length === 1 ? 1 : Math.max(FEWEST_OF_SEVERAL, powerOfTwo(lengths.length));
  const each = cacheBytes(room.traits, 'f16', length) + room.traits.stateBytes;
  const affordable = Math.floor((SHARE_FOR_SEVERAL * spareBytes(room)) / each);
  return { length, sequences: Math.max(1, Math.min(room.parallel, wanted, affordable)) };
}
