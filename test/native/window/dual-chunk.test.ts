import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { Pool } from '../../../native/ggml/pool.ts';
import { floats } from '../../../native/ggml/tensor.ts';
import { dualChunkFor, periodOf, regionsOf, temperatureFactor } from '../../../native/window/dual-chunk.ts';
import { begin, merge } from '../../../native/window/parts.ts';
import { openCpu } from '../../support/engine.ts';

const distances = (rule, i) =>
  regionsOf(rule, i + 1).flatMap(({ keys, position }) =>
    Array.from({ length: keys.length }, (_, j) => position(i % periodOf(rule)) - ((keys.start + j) % periodOf(rule))),
  );

describe('dual chunk attention', () => {
  it.each([
    [7, '76543210'],
    [8, '765433210'],
    [14, '765437654343210'],
  ])('gives query %i the distances of the Qwen report', (i, expected) => {
    expect(distances({ size: 7, local: 2 }, i).join('')).toBe(expected);
  });

  it('never exceeds S, and is exact nearby and for the first S queries', () => {
    const cases = fc.tuple(fc.integer({ min: 1, max: 8 }), fc.integer({ min: 1, max: 30 }), fc.nat(200));
    fc.assert(
      fc.property(cases, ([local, extra, i]) => {
        const size = 2 * local + extra;
        const found = distances({ size, local }, i);
        expect(found).toHaveLength(i + 1);
        found.forEach((distance, j) => {
          expect(distance).toBeLessThanOrEqual(size);
          if (i <= size || i - j <= local + 1) expect(distance).toBe(i - j);
        });
      }),
      { seed: 1 },
    );
  });

  it('sharpens the logits only past the original length, and once', () => {
    const rule = { size: 262_144, local: 8192, originalLength: 262_144 };
    expect(temperatureFactor(rule, 1_000_000)).toBeCloseTo(1.1339, 4);
    expect(temperatureFactor(rule, 100_000)).toBe(1);
    expect(temperatureFactor({ size: 8192, local: 1024 }, 1_000_000)).toBe(1);
  });

  it('takes three quarters and a sixteenth of the trained length', () => {
    expect(dualChunkFor(8192)).toMatchObject({ size: 6144, local: 512 });
  });

  it.each([0, 5000, -5000])('merges parts by their log-sum-exps, also near %i', (offset) => {
    using device = openCpu();
    using pool = new Pool(device);
    const total = { mixed: pool.declare('f32', [1]), logSum: pool.declare('f32', [1]) };
    pool.commit();
    const part = (logSum, mixed) => ({
      logSum: floats(Float32Array.of(logSum + offset)),
      mixed: floats(Float32Array.of(mixed)),
    });
    device.run([...begin(total, part(2, 1)), ...merge(total, part(1, 3)), ...merge(total, part(0, -2))]);
    expect(total.mixed.read()[0]).toBeCloseTo(1.2194, offset ? 2 : 4);
  });
});
