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

function largestTree(batches: readonly (readonly Sequence[])[], treeTokens: number): TreeSize {
  const size = { nodes: 1, targets: 1, depth: 1 };
  for (const batch of batches) {
    for (const { members, nodes } of packSequences(batch, treeTokens)) {
      const sequences = members.map((member) => at(batch, member));
      size.nodes = Math.max(size.nodes, nodes);
      size.targets = Math.max(size.targets, sum(sequences.map(targetCount)));
      for (const { tokens } of sequences) size.depth = Math.max(size.depth, tokens.length);
    }
  }
  return size;
}

function assess(workload: Workload, plan: ExecutionPlan, size: TreeSize, room: Room) {
  const { deviceBytes, hostBytes } = estimateMemory(workload, plan, size);
  const onHost = OVERHEAD_BYTES + hostBytes + (room.deviceSharesHostMemory ? deviceBytes : 0);
  const memoryBytes = Math.round(room.residentBytes + OVERHEAD_BYTES + hostBytes + deviceBytes);
  const spare = Math.min(
    USABLE_SHARE * room.freeHostBytes - onHost,
    USABLE_SHARE * room.freeDeviceBytes - deviceBytes,
    (room.limitBytes ?? Infinity) - memoryBytes,
  );
  return { plan, memoryBytes, spare };
}

function refusal(workload: Workload, smallest: ExecutionPlan, size: TreeSize, room: Room): Error {
  const { memoryBytes, spare } = assess(workload, smallest, size, room);
  const fitsAt = (length: number): boolean =>
    assess(workload, smallest, { nodes: length + smallest.treeTokens, targets: length, depth: length }, room).spare >=
    0;
  let length = 2 ** Math.ceil(Math.log2(size.depth) - 1);
  while (length >= SHORTEST_USEFUL && !fitsAt(length)) length /= 2;
  const remedy =
    length >= SHORTEST_USEFUL
      ? `--max-length ${length} would fit`
      : 'a smaller model, a coarser quantisation (q4_k_m) or a lower --rank needs less';
  const limited = room.limitBytes !== undefined && room.limitBytes - memoryBytes === spare;
  return new Error(
    `This run needs ${formatBytes(memoryBytes)} of memory and ${formatBytes(Math.max(0, memoryBytes + spare))} can be used now; ${remedy}, or ${limited ? 'raise --memory-limit' : 'close other programs'}.`,
  );
}

/** The fastest plan that fits. `preferred` is a resumed run's own, under which its arithmetic stays exactly the same. */
export function fitRun(
  workload: Workload,
  batches: readonly (readonly Sequence[])[],
  room: Room,
  preferred?: ExecutionPlan,
): Fit {
  const plans = candidatePlans(workload);
  for (const plan of preferred ? [preferred, ...plans] : plans) {
    const { memoryBytes, spare } = assess(workload, plan, largestTree(batches, plan.treeTokens), room);
    if (spare >= 0) return { plan, memoryBytes, spareBytes: spare };
  }
  const smallest = at(plans, plans.length - 1);
  throw refusal(workload, smallest, largestTree(batches, smallest.treeTokens), room);
}
