import fc from 'fast-check';
import { expect, test } from 'vitest';
import { findingsOf } from '../../../../electron/lab/training/findings.ts';
import { seededRandom } from '../../../../native/random.ts';

/** A hundred steps whose batches vary by a third, validated every tenth. */
function findings(training, validation, seed = 0, steps = 100) {
  const random = seededRandom(seed);
  const metrics = Array.from({ length: steps }, (_, index) => ({
    step: index + 1,
    loss: training(index + 1) * (2 / 3 + (2 / 3) * random()),
    validationLoss: validation && index % 10 === 9 ? validation(index + 1) : undefined,
  }));
  return findingsOf({ metrics, lr: 0.002, totalSteps: 100, startingLoss: validation?.(0) });
}

const kinds = (...course) => findings(...course).map(({ kind }) => kind);
const settling = (floor) => (step) => floor + 3 * Math.exp(-step / 12);

test('a healthy run has no findings at any step, however its batches vary', () => {
  fc.assert(
    fc.property(fc.nat(), fc.integer({ min: 0, max: 100 }), fc.boolean(), (seed, steps, validates) => {
      expect(kinds(settling(0.4), validates ? settling(0.5) : undefined, seed, steps)).toEqual([]);
    }),
  );
});

test('a loss that climbs is diverging, and the remedy names a lower rate', () => {
  expect(findings((step) => settling(0.4)(step) + Math.max(0, step - 50) / 5)).toMatchObject([
    { kind: 'diverging', remedy: expect.stringContaining('0.0005') },
  ]);
});

test('validation that rises while training falls is overfitting, and the kept step is named', () => {
  expect(findings(settling(0.02), (step) => 0.8 + Math.abs(step - 30) / 50)).toMatchObject([
    { kind: 'overfitting', remedy: expect.stringContaining('step 30') },
  ]);
});

test('a flat loss is not learning, once a third of the run has passed', () => {
  const flat = () => 2;
  expect([kinds(flat, flat, 0, 20), kinds(flat, flat, 0, 40)]).toEqual([[], ['not-learning']]);
});

test('a run that ends while validation still falls says so', () => {
  const falling = (step) => 3 - step / 40;
  expect([kinds(falling, falling, 0, 90), kinds(falling, falling)]).toEqual([[], ['still-improving']]);
});
