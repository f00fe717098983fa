import { at } from '../numbers.ts';
import type { Ggml, Pointer } from './binding.ts';
import type { Home, Tensor } from './tensor.ts';
import type { MatrixKernel } from './x86/matrix-kernel.ts';

/** A tensor to compute, with each choice among its sources made. */
export interface GraphNode {
  readonly tensor: Tensor;
  readonly sources: readonly Tensor[];
}

/** Everything that the statements depend on, sources before their users. */
export function orderGraph(statements: readonly Tensor[], takes: (shortcut: Tensor) => boolean): GraphNode[] {
  const choose = (tensor: Tensor): Tensor =>
    tensor.op === 'CHOICE' ? choose(at(tensor.sources, takes(at(tensor.sources, 1)) ? 1 : 0)) : tensor;
  const seen = new Set<Tensor>();
  const order: GraphNode[] = [];
  const visit = (tensor: Tensor): void => {
    if (seen.has(tensor)) return;
    seen.add(tensor);
    const sources = tensor.sources.map(choose);
    sources.forEach(visit);
    order.push({ tensor, sources });
  };
  statements.forEach(visit);
  return order;
}

/** What Vulkan may ask of a result's address. */
const ALIGNMENT = 256n;
/** These have no memory of their own. In-place additions are statements, and so are never stored. */
const BORROWING = new Set(['STORED', 'INPUT', 'VIEW', 'PERMUTE', 'SET_ROWS']);

/** The operations that can write straight into the targets of `STORE`s. The other `STORE`s are copies. */
function directWriters(ggml: Ggml, nodes: readonly GraphNode[]) {
  const sourcesOf = new Map(nodes.map(({ tensor, sources }) => [tensor, sources]));
  const writerOf = (tensor: Tensor): Tensor =>
    tensor.op === 'RESHAPE' ? writerOf(at(sourcesOf.get(tensor) ?? [], 0)) : tensor;
  const [homes, writers] = [new Map<Tensor, Home>(), new Map<Tensor, Tensor>()];
  for (const { tensor, sources } of nodes.filter(({ tensor: { op } }) => op === 'STORE')) {
    const [writer, home] = [writerOf(at(sources, 0)), at(sources, 1).home?.()];
    if (!home || BORROWING.has(writer.op) || writer.type !== tensor.type || homes.has(writer)) continue;
    if ((home.address - ggml.bufferBase(home.buffer)) % ALIGNMENT !== 0n) continue;
    homes.set(writer, home);
    writers.set(tensor, writer);
  }
  return { homes, writers };
}

/** Describes the nodes to ggml, in a context that the caller must free. */
export function emitGraph(ggml: Ggml, nodes: readonly GraphNode[], kernel: MatrixKernel | undefined) {
  const context = ggml.newContext(nodes.length * ggml.tensorOverhead() + ggml.graphOverhead(nodes.length, false));
  const pointers = new Map<Tensor, Pointer>();
  const pointerOf = (tensor: Tensor): Pointer => pointers.get(tensor) ?? 0n;
  const tables: Buffer[] = [];
  try {
    const { homes, writers } = directWriters(ggml, nodes);
    for (const { tensor, sources } of nodes) {
      const [operands, writer, home] = [sources.map(pointerOf), writers.get(tensor), homes.get(tensor)];
      const custom = tensor.product && kernel?.emit(ggml, context, tensor.product, operands);
      if (custom) tables.push(custom.table);
      const pointer = writer ? pointerOf(writer) : (custom?.pointer ?? tensor.emit(ggml, context, ...operands));
      pointers.set(tensor, pointer);
      if (!home) continue;
      ggml.place(home.buffer, pointer, home.address);
      // Or a backend might fuse it with its reader, and never write it.
      ggml.markOutput(pointer);
    }
  } catch (error) {
    ggml.freeContext(context);
    throw error;
  }
  // The kernel's operations point into `tables`, which must live as long.
  return { context, pointerOf, tables, [Symbol.dispose]: () => ggml.freeContext(context) };
}

export type Emitted = ReturnType<typeof emitGraph>;
