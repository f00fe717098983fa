import { expect, test } from 'vitest';
import { fitRun } from '../../../../electron/lab/training/fit.ts';
import { allLinearTargets } from '../../../../native/model/adapter.ts';
import { expectedTensors } from '../../../../native/model/config.ts';

/** Qwen3-4B's shape on a GPU that shares the machine's memory. */
const config = {
  architecture: 'qwen3',
  layers: 36,
  width: 2560,
  mlpWidth: 9728,
  heads: 32,
  keyHeads: 8,
  headSize: 128,
  vocabulary: 151_936,
};
const tensors = expectedTensors(config)
  .filter(({ required }) => required)
  .map(({ name, shape }) => [name, { name, shape, type: shape.length > 1 ? 'q8_0' : 'f32' }]);
const workload = {
  weights: { tensors: new Map(tensors) },
  config,
  targets: allLinearTargets(config, 16),
  backend: 'metal',
  needsTransposes: true,
};

const rowsOf = (length) => [
  [1, 2, 3, 4].map((token) => ({ tokens: new Int32Array(length).fill(token), mask: new Uint8Array(length).fill(1) })),
];
const room = (gigabytes, more = {}) => ({
  residentBytes: 2e8,
  freeHostBytes: gigabytes * 1e9,
  freeDeviceBytes: 64e9,
  deviceSharesHostMemory: true,
  ...more,
});

test('less memory gets a smaller plan, down to one without transposed copies', () => {
  const fits = [64, 18, 14, 8].map((gigabytes) => ({ gigabytes, ...fitRun(workload, rowsOf(512), room(gigabytes)) }));
  for (const { gigabytes, memoryBytes } of fits) expect(memoryBytes).toBeLessThan(gigabytes * 1e9);
  expect(fits.map(({ plan }) => plan.transposedCopies)).toEqual([true, true, true, false]);
  expect(new Set(fits.map(({ memoryBytes }) => memoryBytes)).size).toBe(4);
});

test("the device's own limit counts too", () => {
  expect(fitRun(workload, rowsOf(512), room(64, { freeDeviceBytes: 8e9 })).plan.transposedCopies).toBe(false);
});

test('a refusal names a length that does fit', () => {
  let message = '';
  try {
    fitRun(workload, rowsOf(30_000), room(10));
  } catch (error) {
    message = error.message;
  }
  const length = Number(
    /^This run needs [\d.]+ GB of memory and [\d.]+ GB can be used now; --max-length (\d+) would fit/.exec(message)[1],
  );
  expect(fitRun(workload, rowsOf(length), room(10)).memoryBytes).toBeLessThan(10e9);
  expect(() => fitRun(workload, rowsOf(2 * length), room(10))).toThrow('This run needs');
});

test('when no length fits, a smaller model is advised', () => {
  expect(() => fitRun(workload, rowsOf(512), room(64, { limitBytes: 3e9 }))).toThrow(
    /a smaller model.*raise --memory-limit/,
  );
});

test('a resumed run keeps its plan while that fits', () => {
  const { plan } = fitRun(workload, rowsOf(512), room(8));
  expect(fitRun(workload, rowsOf(512), room(64), { preferred: plan }).plan).toBe(plan);
});

test("all replies to a prompt stay in one tree while that fits, and what is reserved is not the trainer's", () => {
  const replies = [0, 1, 2, 3, 4, 5, 6, 7].map((reply) => ({
    tokens: new Int32Array(4000).fill(reply, 2000),
    mask: new Uint8Array(4000).fill(1, 2000),
  }));
  const branchesIn = (given) => fitRun(workload, [replies], given, { branchTokens: 16_000 }).plan.branchTokens ?? 0;
  expect(branchesIn(room(64))).toBe(16_000);
  expect(branchesIn({ ...room(64), limitBytes: 40e9, reservedBytes: 28e9 })).toBeLessThan(16_000);
});
