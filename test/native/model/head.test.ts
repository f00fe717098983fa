import { expect, test } from 'vitest';
import { logProbability } from '../../../native/model/head.ts';
import { Model } from '../../../native/model/model.ts';
import { randomWeights } from '../../../native/model/random-model.ts';
import { cosine } from '../../../native/numbers.ts';
import { fillUniform, seededRandom } from '../../../native/random.ts';
import { openCpu, relativeError, runtime, tinyConfig } from '../../support/engine.ts';
import { engineHead, exactHead } from '../../support/head-check.ts';

// More than one slab of the transposed head, with a last one that is no multiple of a block.
const config = tinyConfig('llama', { layers: 1, width: 512, vocabulary: 12_288 + 48 });
const TOKEN = 12_300;

test.each([
  ['f32', false, 1e-3],
  ['f32', true, 1e-3],
  ['q8_0', false, 0.02],
  ['q8_0', true, 0.02],
])('the gradient holds from hopeless to certain tokens (%s, portable: %s)', (type, portable, tolerance) => {
  const weights = randomWeights(runtime.ggml, config, { typeOf: () => type });
  using device = openCpu({ portable });
  using model = new Model(device, weights, { transposedCopies: true });
  const exact = exactHead(weights, config.normEpsilon);
  const noise = fillUniform(new Float32Array(config.width), Math.sqrt(3 / config.width), seededRandom(5));
  const probabilities = [-3, 0, 0.5, 1.1, 2].map((pull) => {
    const hidden = noise.map((value, index) => value + pull * exact.row(TOKEN)[index]);
    const [actual, expected] = [engineHead(model, hidden, TOKEN), exact.score(hidden, TOKEN)];
    expect(relativeError(actual.gradient, expected.gradient)).toBeLessThan(tolerance);
    expect(cosine(actual.gradient, expected.gradient)).toBeGreaterThan(0.999);
    expect(Math.abs(actual.logP / expected.logP - 1)).toBeLessThan(tolerance);
    return Math.exp(expected.logP);
  });
  expect(probabilities[0]).toBeLessThan(1e-10);
  expect(probabilities.at(-1)).toBeGreaterThan(0.999);
});

test('a probability too small for a float still has a finite logarithm', () => {
  expect(logProbability({ targetLogit: -500, rivalLogit: 500, rivalShare: 0.5 })).toBeCloseTo(-1000 - Math.LN2, 9);
});
