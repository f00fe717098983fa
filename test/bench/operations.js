// A copy of the binding that counts what a GPU would pay for, and can time each operation by itself.
import koffi from 'koffi';
import { typeWithId } from '../../dist/native/ggml/tensor-types.js';

// source: struct ggml_tensor in ggml.h
const [SIZES, SOURCES] = [16, 152];
const FREE = new Set(['NONE', 'VIEW', 'RESHAPE', 'PERMUTE']);

const sizesOf = (tensor) => Array.from(koffi.decode(tensor, SIZES, 'int64_t', 4), Number);
const typeOf = (tensor) => typeWithId(koffi.decode(tensor, 'int'));
const sourceOf = (tensor, index) => koffi.decode(tensor, SOURCES + 8 * index, 'void *');

/** A product's kind and its count of operations. Weights are the only quantised operands, and an adapter's rank is 16. */
function describeProduct(tensor) {
  const [a, b] = [0, 1].map((index) => sourceOf(tensor, index));
  const [[m, n, stack], [rows, columns]] = [sizesOf(tensor), sizesOf(b)];
  const k = (rows * columns) / n;
  const kind = typeOf(a) === 'q8_0' ? 'weights' : stack === 1 && [m, n, k].includes(16) ? 'adapter' : 'attention';
  return { name: `products of ${kind}`, work: 2 * m * n * k * stack };
}

export function instrumented({ ggml, libraries, threads }) {
  const library = koffi.load(libraries.base);
  const [nodeCount, nodeAt, addNode, clear, nameOf] = [
    'int ggml_graph_n_nodes(void *)',
    'void *ggml_graph_node(void *, int)',
    'void ggml_graph_add_node(void *, void *)',
    'void ggml_graph_clear(void *)',
    'const char *ggml_op_desc(void *)',
  ].map((declaration) => library.func(declaration));
  const single = ggml.newGraph(ggml.newContext(ggml.graphOverhead(1, false)), 1, false);
  // Processor time, which other programs disturb less. Threads spin while they wait, so each counts in full.
  const now = () => Object.values(process.cpuUsage()).reduce((user, system) => user + system) / 1e6;
  let tally;

  function computeApart(backend, operations) {
    for (const tensor of operations) {
      const { name, work = 0 } = /CUSTOM|MUL_MAT/.test(nameOf(tensor))
        ? describeProduct(tensor)
        : { name: nameOf(tensor) };
      clear(single);
      addNode(single, tensor);
      const began = now();
      ggml.compute(backend, single);
      const entry = (tally.byOperation[name] ??= { seconds: 0, count: 0, work: 0 });
      entry.seconds += (now() - began) / threads;
      entry.count++;
      entry.work += work;
    }
    return 0;
  }

  const transfer = (name) => (tensor, bytes, offset, size) => {
    if (tally) [tally.transfers, tally.bytes] = [tally.transfers + 1, tally.bytes + size];
    return ggml[name](tensor, bytes, offset, size);
  };

  return {
    ggml: {
      ...ggml,
      upload: transfer('upload'),
      download: transfer('download'),
      compute(backend, graph) {
        if (!tally) return ggml.compute(backend, graph);
        const began = now();
        tally.graphs++;
        const operations = tally.apart
          ? Array.from({ length: nodeCount(graph) }, (_, index) => nodeAt(graph, index))
          : [];
        const status = tally.apart
          ? computeApart(
              backend,
              operations.filter((tensor) => !FREE.has(nameOf(tensor))),
            )
          : ggml.compute(backend, graph);
        tally.computing += now() - began;
        return status;
      },
    },

    /** With `apart`, operations run one at a time, which slows the whole. `host` is the time outside all graphs. */
    async tally(work, { apart = false } = {}) {
      tally = { apart, graphs: 0, transfers: 0, bytes: 0, computing: 0, byOperation: {} };
      const began = now();
      await work();
      const { computing, ...counts } = tally;
      tally = undefined;
      return { ...counts, device: computing / threads, host: now() - began - computing };
    },
  };
}
