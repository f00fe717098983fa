// The user's own reward, in JavaScript.
import { asScript } from '../sandbox/program.ts';
import { runSandboxed } from '../sandbox/sandbox.ts';
import { CheckFailure } from './check-failure.ts';
import type { Checker } from './checks.ts';
import type { CheckOf } from './spec.ts';

/** Squares of rewards must still fit in a float of 32 bits. */
const LARGEST = 1e9;

const MODULE = { code: 'var module = { exports: {} }, exports = module.exports;' };
const FUNCTION = `(typeof reward === 'function' ? reward : module.exports.reward ?? module.exports)`;
/** Copying out of the sandbox would turn a function or a Date into text. */
const OUTCOME = `(value) => typeof value === 'number' || typeof value === 'boolean' ? +value
  : value === undefined ? 'nothing' : value === null ? 'null' : 'a value of type ' + typeof value`;

export async function scriptChecker({ code }: CheckOf<'script'>): Promise<Checker> {
  const script = { name: 'reward.js', code: asScript(code) };
  if ((await runSandboxed(MODULE, script, { code: `typeof ${FUNCTION}` })) !== 'function')
    throw new CheckFailure('defines no reward; write function reward({ answer, reference }) and return a number');
  return async ({ answer, reference, attempt }) => {
    const input = JSON.stringify({ ...attempt, answer, reference, fullReference: attempt.reference });
    const value = await runSandboxed(MODULE, script, {
      code: `Promise.resolve(${FUNCTION}(${input})).then(${OUTCOME})`,
    });
    if (typeof value === 'number' && Math.abs(value) <= LARGEST) return value;
    throw new CheckFailure(`returned ${String(value).slice(0, 40)}; return a number within ±1e9`);
  };
}
