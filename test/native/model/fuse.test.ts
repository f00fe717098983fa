import fc from 'fast-check';
import { expect, test } from 'vitest';
import { dequantise, quantise } from '../../../native/ggml/quantise.ts';
import { readWhole, tensorInMemory } from '../../../native/ggml/tensor-source.ts';
import { Adapter } from '../../../native/model/adapter.ts';
import { fuseAdapter } from '../../../native/model/fuse.ts';
import { dot } from '../../../native/numbers.ts';
import { fillUniform, seededRandom } from '../../../native/random.ts';
import { openCpu, relativeError, runtime } from '../../support/engine.ts';

const valuesOf = (type, bytes) => dequantise(runtime.ggml, type, bytes);

function example({ type, inputs, outputs, rank, alpha, size = 0.3 }) {
  const random = seededRandom(inputs, outputs);
  const stored = quantise(runtime.ggml, type, fillUniform(new Float32Array(inputs * outputs), 1, random), inputs);
  const adapter = new Adapter('llama', [{ name: 'w', inputs, outputs, rank }], alpha);
  fillUniform(adapter.parameters, size, random);
  const [{ down, up }] = adapter.factors();
  const change = Float32Array.from({ length: inputs * outputs }, (_, index) => {
    const [output, input] = [Math.floor(index / inputs), index % inputs];
    let total = 0;
    for (let k = 0; k < rank; k++) total += up[k * outputs + output] * down[k * inputs + input];
    return (alpha ? alpha / rank : 1) * total;
  });
  const base = tensorInMemory({ name: 'w', type, shape: [inputs, outputs] }, stored);
  return { base, adapter, change, before: valuesOf(type, stored) };
}

test('any rows of a fused matrix are W + scale * B A', () => {
  using device = openCpu();
  const settings = fc.record({
    type: fc.constantFrom('f32', 'f16', 'q8_0', 'q4_0'),
    inputs: fc.constantFrom(32, 96),
    outputs: fc.integer({ min: 1, max: 48 }),
    rank: fc.constantFrom(1, 3, 16),
    alpha: fc.constantFrom(0, 8),
  });
  const property = fc.property(settings, fc.nat(), (chosen, place) => {
    const { base, adapter, change, before } = example(chosen);
    const start = place % chosen.outputs;
    const [fused, other] = fuseAdapter(device, [base, { ...base, name: 'other' }], adapter);
    const actual = valuesOf('f32', fused.readRows({ start, length: chosen.outputs - start }));
    const expected = before.map((value, index) => value + change[index]).subarray(start * chosen.inputs);
    expect(relativeError(actual, expected)).toBeLessThan(1e-5);
    expect(readWhole(other)).toEqual(readWhole(base));
  });
  fc.assert(property, { numRuns: 40 });
});

test('a change smaller than a step of Q8_0 survives being stored in Q8_0 again', () => {
  using device = openCpu();
  const { base, adapter, change, before } = example({
    type: 'q8_0',
    inputs: 256,
    outputs: 256,
    rank: 4,
    alpha: 4,
    size: 0.03,
  });
  const shareKept = (storedAs) => {
    const fused = valuesOf('f32', readWhole(fuseAdapter(device, [base], adapter, storedAs)[0]));
    const after = valuesOf('q8_0', quantise(runtime.ggml, 'q8_0', fused, 256));
    return (
      dot(
        after.map((value, index) => value - before[index]),
        change,
      ) / dot(change, change)
    );
  };
  expect(shareKept(undefined)).toBeLessThan(0.1);
  expect(shareKept('q8_0')).toBeCloseTo(1, 1);
});
