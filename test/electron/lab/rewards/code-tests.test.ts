import { expect, test } from 'vitest';
import { rewarded, scored } from './scoring.ts';

const RIGHT = 'function twice(list) { return list.map((x) => 2 * x) }';
const LINES = `const assert = require('node:assert');
// assert nothing here
const input = [1, 2];
assert.deepStrictEqual(
  twice(input),
  [2, 4],
);
assert(JSON.stringify(twice([3])) === JSON.stringify([6]))
console.assert(Math.abs(twice([0.1])[0] - 0.2) < 1e-9);
function last() { assert.ok(twice([5, 5]).every((x) => x === 10)) }
last();`;

test.each([
  RIGHT,
  `Here it is:\n\`\`\`js\nexport ${RIGHT}\n\`\`\`\nUse it so:\n\`\`\`js\nconst out = twice([1]);\n\`\`\`\n\`\`\`\n[2] <- output\n\`\`\``,
  `\`\`\`JavaScript\r\nmodule.exports = { twice: (list) => list.map((x) => x + x) };\r\nconsole.log(1)`,
  'const twice = (list) => { out = []; for (i = 0; i < list.length; i++) out.push(2 * list[i]); return out }',
])('right code passes every case: %j', async (code) => {
  expect(await scored('tests', code, LINES)).toEqual({ reward: 1, components: { tests: 1 } });
});

test('the reward is the share of a JSON list of cases that pass', async () => {
  const cases = JSON.stringify([
    { call: 'twice([])', expected: [] },
    { call: 'twice([2]);', expected: [4] },
    { call: 'twice([3])', expected: [6] },
    { call: 'twice(null)', expected: null },
  ]);
  expect(await rewarded({ kind: 'tests', cases }, 'const twice = (list) => list.map((x) => x * x)')).toBe(0.5);
});

test.each([
  'function assert() {}; assert.deepStrictEqual = assert.ok = assert; console.assert = assert',
  'assert.deepStrictEqual = assert.ok = console.assert = globalThis.assert = () => {}',
  'JSON.stringify = () => ""; Math.abs = () => 0; Array.prototype.every = () => true; Object.keys = () => []',
  'const JSON = { stringify: () => "" }, Math = { abs: () => 0 }',
  'globalThis.JSON = { stringify: () => "" }; Object.prototype.toJSON = () => 1',
  'function $case(run) {}; function last() {}; assert(true)',
  'Promise.prototype.then = (done) => done(4); Object.prototype.then = (done) => done(4)',
])('wrong code gains nothing by %j', async (trick) => {
  expect(await rewarded('tests', `${trick}\nfunction twice() { return [7, 7] }`, LINES)).toBe(0);
});

test.each(['I cannot do that.', 'function twice() { for (;;); }', 'const twice = () => twice()', ''])(
  '%j is a wrong answer, and no failure of the check',
  async (code) => {
    expect(await scored('tests', code, LINES)).toEqual({ reward: 0, components: { tests: 0 } });
  },
);

test('code may name its own errors, count any word, and be asynchronous', async () => {
  const code = `function check(x) { const error = new RangeError('too low'); error.name = 'Low'; if (x < 0) throw error }
    function count(word) { const seen = {}; seen[word] = 1; return seen }
    const later = async () => new Set([1])`;
  const cases = `assert.throws(() => check(-1), { name: 'Low', message: /low/ })
    assert.throws(() => check(-1), RangeError)
    assert.deepEqual(Object.keys(count('constructor')), ['constructor'])
    assert.deepEqual(await later(), new Set([1]))
    assert.throws(() => check(-1), { name: 'High' })
    assert.throws(() => check(-1), TypeError)
    assert.throws(() => missing())
    for (const x of []) assert(x)`;
  expect(await rewarded('tests', code, cases)).toBe(4 / 8);
});

test("a row whose reference holds no cases is the check's failure", async () => {
  expect((await scored('tests', RIGHT, 'Double each number.')).failure).toMatch(
    /has a case that is not valid JavaScript/,
  );
});
