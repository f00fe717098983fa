// Whether a model suits a machine, asked of the planner that every run goes through.
import { existsSync } from 'node:fs';
import { totalmem } from 'node:os';
import path from 'node:path';
import { allLinearTargets } from '../../../native/model/adapter.ts';
import type { Workload } from '../../../native/train/plan.ts';
import { usableBytes } from '../jobs/memory-budget.ts';
import { fitRun, type Room } from '../training/fit.ts';
import { DEFAULT_RANK } from '../training/defaults.ts';
import { configOf, countBytes, type Layout } from './layout.ts';

/** By memory alone. A model that the engine cannot load is `chat-only` at best. */
export type Fit = 'trains' | 'tight' | 'chat-only' | 'too-large';

export interface Machine {
  readonly memoryBytes: number;
  /** A separate card's memory is unknown until a worker opens it, so such a machine is judged by its main memory. */
  readonly gpu: 'apple' | 'card' | 'none';
}

const GIB = 2 ** 30;
/** Left to the system, the window and other programs. */
const RESERVED_BYTES = 3 * GIB;
/** A worker before it loads a model. */
const WORKER_BYTES = 300e6;
/** A conversation's cache and llama.cpp's buffers. */
const CHAT_BYTES = GIB / 2;
const ROW_TOKENS = { short: 256, typical: 512 };
/** The part of the room that a typical run may take and still leave some for longer rows. */
const COMFORTABLE_SHARE = 0.8;
const MAC_GIGABYTES = [8, 16, 24, 32, 48, 64, 96];

export const mac = (gigabytes: number): Machine => ({ memoryBytes: gigabytes * GIB, gpu: 'apple' });

/** A card is guessed without native code, from NVIDIA's driver or that of Linux under Windows. */
export function thisMachine(): Machine {
  const memoryBytes = Math.min(totalmem(), process.constrainedMemory() || Infinity);
  if (process.platform === 'darwin') return { memoryBytes, gpu: process.arch === 'arm64' ? 'apple' : 'none' };
  const drivers =
    process.platform === 'win32'
      ? [path.join(process.env.SystemRoot ?? 'C:\\Windows', 'System32', 'nvcuda.dll')]
      : ['/dev/nvidiactl', '/dev/dxg'];
  return { memoryBytes, gpu: drivers.some((driver) => existsSync(driver)) ? 'card' : 'none' };
}

function roomOn({ memoryBytes, gpu }: Machine, share = 1): Room {
  return {
    residentBytes: WORKER_BYTES,
    freeHostBytes: share * (Math.max(memoryBytes - RESERVED_BYTES, memoryBytes / 2) - WORKER_BYTES),
    freeDeviceBytes: gpu === 'apple' ? share * usableBytes(memoryBytes, true) : Infinity,
    deviceSharesHostMemory: true,
  };
}

function askPlanner({ dimensions, tensors }: Layout, rowTokens: number, machine: Machine, share: number): boolean {
  const config = configOf(dimensions);
  const blanks = tensors.map((tensor) => [tensor.name, { ...tensor, readRows: () => new Uint8Array() }] as const);
  const workload: Workload = {
    weights: { label: 'The model', metadata: {}, tensors: new Map(blanks) },
    config,
    targets: allLinearTargets(config, DEFAULT_RANK),
    backend: machine.gpu === 'apple' ? 'metal' : 'cpu',
    needsTransposes: true,
  };
  const batch = Array.from({ length: 8 }, (_, row) => ({
    tokens: new Int32Array(rowTokens).fill(row),
    mask: new Uint8Array(rowTokens).fill(1),
  }));
  try {
    fitRun(workload, [batch], roomOn(machine, share));
    return true;
  } catch {
    return false;
  }
}

/** The window asks for the list again and again, and the planner takes some milliseconds an answer. */
const answers = new Map<string, boolean>();

/** Whether a run at the default rank is accepted, on rows of this length that are trained throughout. */
export function canTrain(layout: Layout, rowTokens: number, machine: Machine, share = 1): boolean {
  const question = JSON.stringify([layout.dimensions, countBytes(layout.tensors), rowTokens, machine, share]);
  const answer = answers.get(question) ?? askPlanner(layout, rowTokens, machine, share);
  answers.set(question, answer);
  return answer;
}

export function fitOf({ bytes, layout }: { bytes: number; layout?: Layout }, machine: Machine): Fit {
  if (layout && canTrain(layout, ROW_TOKENS.typical, machine, COMFORTABLE_SHARE)) return 'trains';
  if (layout && canTrain(layout, ROW_TOKENS.short, machine)) return 'tight';
  // llama.cpp leaves on the CPU the layers that the GPU has no room for.
  return bytes + CHAT_BYTES <= roomOn(machine).freeHostBytes ? 'chat-only' : 'too-large';
}

/** The least memory that Macs are sold with in which the model trains. */
export const macGigabytesFor = (layout: Layout): number =>
  MAC_GIGABYTES.find((size) => canTrain(layout, ROW_TOKENS.typical, mac(size), COMFORTABLE_SHARE)) ?? 128;

/** Whether a typical run leaves half of the room, which is what the fastest plans are made of. */
export const trainsWithEase = (layout: Layout, machine: Machine): boolean =>
  canTrain(layout, ROW_TOKENS.typical, machine, 0.5);
