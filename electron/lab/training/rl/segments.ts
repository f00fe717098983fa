// Calls that go on from one another are trained as one sequence, in which all that lay between them is only read.
import type { Call, Trajectory } from '../../../../native/generate/call.ts';
import { commonPrefixLength } from '../../../../native/numbers.ts';

const goesOnFrom = (call: Call, { tokens }: Call): boolean =>
  call.promptLength >= tokens.length && commonPrefixLength(call.tokens, tokens) === tokens.length;

function joined(earlier: Call, later: Call): Call {
  const mask = Uint8Array.from(later.mask);
  mask.set(earlier.mask);
  return {
    ...later,
    mask,
    promptLength: earlier.promptLength,
    logProbabilities: [...earlier.logProbabilities, ...later.logProbabilities],
    entropies: [...earlier.entropies, ...later.entropies],
  };
}

export function segmentsOf(trajectory: Trajectory): Trajectory {
  const segments: Call[] = [];
  for (const call of trajectory) {
    const last = segments.at(-1);
    if (last && goesOnFrom(call, last)) segments[segments.length - 1] = joined(last, call);
    else segments.push(call);
  }
  return segments;
}
