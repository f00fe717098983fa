// Chooses how a run is executed, by the memory that it may take.
import { packSequences, targetCount, type Sequence } from '../../../native/model/token-tree.ts';
import { at, sum } from '../../../native/numbers.ts';
import {
  candidatePlans,
  estimateMemory,
  type ExecutionPlan,
  type TreeSize,
  type Workload,
} from '../../../native/train/plan.ts';
import { formatBytes } from '../wording.ts';

export interface Room {
  /** What the process holds already. */
  readonly residentBytes: number;
  readonly freeHostBytes: number;
  readonly freeDeviceBytes: number;
  readonly deviceSharesHostMemory: boolean;
  /** What the run needs on the device beside the trainer. */
  readonly reservedBytes?: number;
  /** The user's own limit, on everything together. */
  readonly limitBytes?: number;
}

export interface Fit {
  readonly plan: ExecutionPlan;
  readonly memoryBytes: number;
  /** What could be used besides. */
  readonly spareBytes: number;
}

/** Measured: JavaScript's heap, the buffers of a checkpoint, and compiled code. */
const OVERHEAD_BYTES = 40e6;
/** The estimate may be this far off, and other programs need to breathe. */
const USABLE_SHARE = 0.85;
const SHORTEST_USEFUL = 64;

function largestTree(batches: readonly (readonly Sequence[])[], plan: ExecutionPlan): TreeSize {
  const size = { nodes: 1, targets: 1, depth: 1 };
  for (const batch of batches) {
    for (const { members, nodes } of packSequences(batch, plan)) {
      const sequences = members.map((member) => at(batch, member));
      size.nodes = Math.max(size.nodes, nodes);
      size.targets = Math.max(size.targets, sum(sequences.map(targetCount)));
      for (const { tokens } of sequences) size.depth = Math.max(size.depth, tokens.length);
    }
  }
  return size;
}

function assess(workload: Workload, plan: ExecutionPlan, size: TreeSize, room: Room) {
  const { deviceBytes: trainerBytes, hostBytes } = estimateMemory(workload, plan, size);
  const deviceBytes = trainerBytes + (room.reservedBytes ?? 0);
  const onHost = OVERHEAD_BYTES + hostBytes + (room.deviceSharesHostMemory ? deviceBytes : 0);
  const memoryBytes = Math.round(room.residentBytes + OVERHEAD_BYTES + hostBytes + deviceBytes);
  const spare = Math.min(
    USABLE_SHARE * room.freeHostBytes - onHost,
    USABLE_SHARE * room.freeDeviceBytes - deviceBytes,
    (room.limitBytes ?? Infinity) - memoryBytes,
  );
  return { plan, memoryBytes, spare };
}

function refusal(workload: Workload, smallest: ExecutionPlan, size: TreeSize, room: Room, isStaged?: boolean): Error {
  const { memoryBytes, spare } = assess(workload, smallest, size, room);
  const fitsAt = (length: number): boolean =>
    assess(workload, smallest, { nodes: length + smallest.treeTokens, targets: length, depth: length }, room).spare >=
    0;
  let length = 2 ** Math.ceil(Math.log2(size.depth) - 1);
  while (length >= SHORTEST_USEFUL && !fitsAt(length)) length /= 2;
  const remedy =
    length >= SHORTEST_USEFUL
      ? `${isStaged ? '--stages up to' : '--max-length'} ${length} would fit`
      : 'a smaller model, a coarser quantisation (q4_k_m) or a lower --rank needs less';
  const limited = room.limitBytes !== undefined && room.limitBytes - memoryBytes === spare;
  return new Error(
    `This run needs ${formatBytes(memoryBytes)} of memory and ${formatBytes(Math.max(0, memoryBytes + spare))} can be used now; ${remedy}, or ${limited ? 'raise --memory-limit' : 'close other programs'}.`,
  );
}

export interface Wishes {
  /** A resumed run's own plan, under which its arithmetic stays exactly the same. */
  readonly preferred?: ExecutionPlan;
  /** All replies to one prompt. Keeping them in one tree saves more than any other choice. */
  readonly branchTokens?: number;
  /** Stages then set the longest row. */
  readonly isStaged?: boolean;
}

/** The fastest plan that fits. */
export function fitRun(
  workload: Workload,
  batches: readonly (readonly Sequence[])[],
  room: Room,
  { preferred, branchTokens = 0, isStaged }: Wishes = {},
): Fit {
  const plain = candidatePlans(workload);
  const sharing = [1, 2, 4].flatMap((part) =>
    plain
      .map((plan) => ({ ...plan, branchTokens: Math.ceil(branchTokens / part) }))
      .filter((plan) => plan.branchTokens > plan.treeTokens),
  );
  const plans = [...sharing, ...plain];
  for (const plan of preferred ? [preferred, ...plans] : plans) {
    const { memoryBytes, spare } = assess(workload, plan, largestTree(batches, plan), room);
    if (spare >= 0) return { plan, memoryBytes, spareBytes: spare };
  }
  const smallest = at(plans, plans.length - 1);
  throw refusal(workload, smallest, largestTree(batches, smallest), room, isStaged);
}
