import { at } from '../numbers.ts';
import type { Tensor } from './tensor.ts';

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
