import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Device, listDevices } from '../../../native/ggml/device.ts';
import { add, assign, getRows } from '../../../native/ggml/ops.ts';
import { Pool } from '../../../native/ggml/pool.ts';
import { mixRows, mulMat, sumOuterProducts } from '../../../native/ggml/products.ts';
import { dequantise, quantise } from '../../../native/ggml/quantise.ts';
import { floats, indices, input } from '../../../native/ggml/tensor.ts';
import { blockLength } from '../../../native/ggml/tensor-types.ts';
import { transposed } from '../../../native/ggml/views.ts';
import { MatrixKernel, usableInstructionSets } from '../../../native/ggml/x86/matrix-kernel.ts';
import { fillUniform, seededRandom } from '../../../native/random.ts';
import { openCpu, relativeError, runtime } from '../../support/engine.ts';

const GUARD = 64;

/** The value, after checking that nothing was written on either side of it. */
function evaluate(device, value) {
  using pool = new Pool(device);
  const [before, result, after] = [[GUARD], value.shape, [GUARD]].map((shape) => pool.declare('f32', shape));
  pool.commit();
  pool.clear();
  device.run([assign(result, value)]);
  expect([...before.read(), ...after.read()].every((cell) => cell === 0)).toBe(true);
  return result.read();
}

function operand(type, shape, seed) {
  const noise = fillUniform(new Float32Array(shape[0] * shape[1] * shape[2]), 1, seededRandom(seed));
  const bytes = quantise(runtime.ggml, type, noise, shape[0]);
  return { tensor: input(type, shape, () => bytes), values: dequantise(runtime.ggml, type, bytes) };
}

function byDefinition({ m, n, k, stack }, a, b) {
  return Float32Array.from({ length: m * n * stack }, (_, index) => {
    const [i, j, matrix] = [index % m, Math.floor(index / m) % n, Math.floor(index / (m * n))];
    let total = 0;
    for (let l = 0; l < k; l++) total += a(matrix * m * k, i, l) * b(matrix * n * k, l, j);
    return total;
  });
}

function check(device, form, type, sizes) {
  const { m, n, k, stack } = sizes;
  const a = operand(type, form === 'mulMat' ? [k, m, stack] : [m, k, stack], 1);
  const b = operand('f32', form === 'sumOuterProducts' ? [n, k, stack] : [k, n, stack], 2);
  const allRows = () =>
    indices(
      Int32Array.from({ length: k * stack }, (_, row) => row % k),
      [k, stack],
    );
  const product = {
    mulMat: () => mulMat(a.tensor, b.tensor),
    mixRows: () => mixRows(a.tensor, b.tensor, mulMat(transposed(getRows(a.tensor, allRows())), b.tensor)),
    sumOuterProducts: () => sumOuterProducts(a.tensor, b.tensor),
  }[form]();
  const expected = byDefinition(
    sizes,
    (start, i, l) => a.values[start + (form === 'mulMat' ? i * k + l : l * m + i)],
    (start, l, j) => b.values[start + (form === 'sumOuterProducts' ? l * n + j : j * k + l)],
  );
  const actual = evaluate(device, product);
  expect(relativeError(actual, expected)).toBeLessThan(1e-5);
  return actual;
}

const forms = fc.constantFrom('mulMat', 'mixRows', 'sumOuterProducts');
const upTo = (max) => fc.integer({ min: 1, max });

test.each([true, false])('products of any size follow their definition (portable: %s)', (portable) => {
  using device = openCpu({ portable });
  const sizes = fc.record({ m: upTo(70), n: upTo(20), k: upTo(70), stack: upTo(3) });
  fc.assert(
    fc.property(forms, sizes, (form, size) => void check(device, form, 'f32', size)),
    { numRuns: 60 },
  );
});

test('a wrong shape is an error, not an abort', () => {
  const matrix = (...shape) => floats(new Float32Array(shape[0] * shape[1]), shape);
  expect(() => mulMat(matrix(4, 3), matrix(5, 3))).toThrow('MUL_MAT cannot take f32[4, 3, 1, 1] and f32[5, 3, 1, 1].');
  expect(() => add(matrix(4, 3), matrix(3, 3))).toThrow('ADD cannot take');
});

describe.each(usableInstructionSets(runtime.llama.systemInfo))('the matrix kernel with $register registers', (set) => {
  const withThreads = (threads) => {
    const kernel = MatrixKernel.create(set, threads);
    return new Device({ ...runtime, threads, matrixKernel: () => kernel }, listDevices(runtime).at(-1));
  };

  test('multiplies weights of every type in both directions, without rounding the other side', () => {
    using device = withThreads(2);
    const types = fc.constantFrom('f32', 'f16', 'bf16', 'q8_0', 'q5_0', 'q4_0', 'q4_k', 'q6_k', 'iq4_nl');
    const property = fc.property(
      forms,
      types,
      upTo(20),
      upTo(1700),
      upTo(24),
      upTo(2),
      (form, anyType, vectors, depth, columns, stack) => {
        const type = form === 'sumOuterProducts' ? 'f32' : anyType;
        // With fewer columns, ggml's own multiplies the other quantised types.
        const n = form === 'mulMat' ? 16 + columns : columns;
        const whole = (size, multiple) => Math.ceil(size / multiple) * multiple;
        const m = whole(16 * vectors, form === 'mulMat' ? 1 : blockLength(type));
        const k = form === 'mulMat' ? whole(depth, Math.max(4, blockLength(type))) : depth;
        check(device, form, type, { m, n, k, stack });
      },
    );
    fc.assert(property, { numRuns: 80 });
  });

  test('dots the commonest types with a few columns', () => {
    using device = withThreads(2);
    const sizes = fc.record({
      m: upTo(30).map((tiles) => 4 * tiles),
      n: upTo(11),
      k: upTo(9).map((steps) => 32 * steps),
      stack: upTo(2),
    });
    const property = fc.property(
      fc.constantFrom('f32', 'f16', 'q8_0'),
      sizes,
      (type, size) => void check(device, 'mulMat', type, size),
    );
    fc.assert(property, { numRuns: 60 });
  });

  test('gives the same bits with any number of threads', () => {
    const results = [1, 3, 7].map((threads) => {
      using device = withThreads(threads);
      return [
        check(device, 'mulMat', 'q8_0', { m: 208, n: 29, k: 1056, stack: 1 }),
        check(device, 'mulMat', 'q8_0', { m: 80, n: 43, k: 864, stack: 1 }),
        check(device, 'mixRows', 'f32', { m: 16, n: 2, k: 5, stack: 1 }),
      ];
    });
    expect(results[1]).toEqual(results[0]);
    expect(results[2]).toEqual(results[0]);
  });
});
