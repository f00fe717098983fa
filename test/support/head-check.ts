import { assign } from '../../native/ggml/ops.ts';
import { Pool } from '../../native/ggml/pool.ts';
import { dequantise } from '../../native/ggml/quantise.ts';
import { floats } from '../../native/ggml/tensor.ts';
import { readWhole } from '../../native/ggml/tensor-source.ts';
import { logProbability, predict } from '../../native/model/head.ts';
import { runtime } from './engine.ts';

/** The engine's log-probability of a token, and the gradient of its negative at the hidden state. */
export function engineHead({ device, head }, hidden, token) {
  using pool = new Pool(device);
  const [targetLogit, rivalLogit, rivalShare, direction] = [1, 1, 1, hidden.length].map((size) =>
    pool.declare('f32', [size]),
  );
  pool.commit();
  const prediction = predict(head, floats(hidden), Int32Array.of(token), { targetLogit, rivalLogit, rivalShare });
  device.run([...prediction.statements, assign(direction, prediction.direction())]);
  const logP = logProbability({
    targetLogit: targetLogit.read()[0],
    rivalLogit: rivalLogit.read()[0],
    rivalShare: rivalShare.read()[0],
  });
  return { logP, gradient: direction.read().map((value) => -Math.expm1(logP) * value) };
}

/** The same from the textbook's formula, in double precision, on the same stored weights. */
export function exactHead({ tensors }, epsilon) {
  const valuesOf = (source) => dequantise(runtime.ggml, source.type, readWhole(source));
  const matrix = valuesOf(tensors.get('output.weight') ?? tensors.get('token_embd.weight'));
  const gain = valuesOf(tensors.get('output_norm.weight'));
  const width = gain.length;
  const row = (token) => matrix.subarray(token * width, (token + 1) * width);
  const dot = (a, b) => a.reduce((total, value, index) => total + value * b[index], 0);
  const score = (hidden, token, round = (values) => values) => {
    const size = Math.sqrt(dot(hidden, hidden) / width + epsilon);
    const unit = Float64Array.from(hidden, (value) => value / size);
    const normed = round(unit.map((value, index) => value * gain[index]));
    const logits = Float64Array.from({ length: matrix.length / width }, (_, other) => dot(normed, row(other)));
    const largest = logits.reduce((a, b) => Math.max(a, b));
    const logTotal = largest + Math.log(logits.reduce((total, logit) => total + Math.exp(logit - largest), 0));
    const dUnit = new Float64Array(width);
    logits.forEach((logit, other) => {
      const error = Math.exp(logit - logTotal) - Number(other === token);
      for (let index = 0; index < width; index++) dUnit[index] += error * matrix[other * width + index] * gain[index];
    });
    const along = dot(dUnit, unit) / width;
    return {
      logP: logits[token] - logTotal,
      gradient: Float32Array.from(dUnit, (value, index) => (value - unit[index] * along) / size),
    };
  };
  return { row, score };
}
