// The rewards that a job takes to a cluster, in Python, against ours.
import path from 'node:path';
import { expect, test } from 'vitest';
import { seededRandom } from '../../native/random.ts';
import { attempt, scorerOf, settled } from '../electron/lab/rewards/scoring.ts';
import { ROOT, succeed } from '../support/command.js';
import { python } from './peers.js';

const random = seededRandom(11);
const one = (items) => items[Math.floor(random() * items.length)];
const some = (make, most) => Array.from({ length: 1 + Math.floor(random() * most) }, make);

const SPACES = [
  ' ',
  ' ',
  ' ',
  ' ',
  '',
  '\n',
  '\n\n',
  '\t',
  '\u00a0',
  '\ufeff',
  '\u0085',
  '\u001c',
  '\u2028',
  '\r\n',
  ', ',
];
const WORDS = [
  ...`the A an Paris paris. York New yes No noanswer C# c -1.5 1,5 .5 ǅ İ ΟΔΟΣ straße STRASSE ﬁn ＡＢ é e\u0301 東京 タワー ไทย`.split(
    ' ',
  ),
  ...`😀 “so” it's — (x) $ % _ [b] \\ ^ ٣ <a> </a> <b> </b> and or is ¿ \`x\` a.b`.split(' '),
];
const NUMBERS = [
  ...String.raw`0 7 007 -7 −7 –7 1,234.50 1\,234 1{,}234 12,34 3/4 1/0 0/0 -$20 -€20 2e-3 2E400 1e21 1e-7 50% 50\% 0.5 ５０％ x7 3-4`.split(
    ' ',
  ),
  ...String.raw`\frac{3}{4} -\dfrac{-3}{4} 1\frac{1}{2} 2^3 2\pi \sqrt{2} 12345678901234567890 12345678901234567891 0.75 .75 ٣ -0 x=7`.split(
    ' ',
  ),
  ...[
    '1 1/2',
    '1.5 \\times 10^{3}',
    '1500',
    '2.5 million',
    '1/2 million',
    '2500000',
    '50 per cent',
    '1\u202f234',
    '7.04',
  ],
];
const CHOICES = [
  ...`A B C D a (b) [c] B. C) A: I E York Paris **B** 答案是B 😀B e.g. A/B`.split(' '),
  ...['New York', 'The answer is', 'Answer:', 'I choose', 'or', 'and', 'A cat', 'B - York', 'c. Paris', 'A is'],
];
const QUESTIONS = [
  'Where?\nA) New York\nB) York\nC) Paris',
  'a. x b. y Then: (A) Paris (B) York (C) A cat (D) B',
  'Why?',
  '',
];
const JSONS = [
  ...[
    '{"a": 1}',
    '{"a": 1.0, "b": "x1"}',
    '{"a": "1"}',
    '{"a": true}',
    '{"a": 2, "b": "x٣"}',
    '{"a": 1, "b": "x1\\n"}',
  ],
  ...[
    '[1, 2]',
    'NaN',
    '-Infinity',
    'null',
    '01',
    '"\t"',
    '{"a": 1,}',
    '```json\n{"a": 3}\n```',
    '```\n[]',
    '\ufeff1',
    '9'.repeat(5000),
  ],
];

const joined = (pieces, most) => some(() => one(pieces) + one(SPACES), most).join('');
const WRAPPINGS = [
  ...Array(5).fill((text) => text),
  (text) => `So \\boxed{${text}}.`,
  (text) => `\\boxed{1} \\fbox {\\text{${text}}}`,
  (text) => `\\boxed{{${text}\\}`,
  (text) => `It is 3.\n#### ${text}`,
  (text) => `<a>${text}</a>\n<b>2</b>`,
];
const textOf = (pieces, most) => one(WRAPPINGS)(random() < 0.4 ? one(pieces) : joined(pieces, most));

const PATTERNS = [
  ...String.raw`\d+ ^\w+$ \bé \Bis <a>(.*)</a> (\d)|([a-z]) (?<n>\w)\k<n> (x)?\1y? [^\s\d]{2,} [\w-.]+ \p{Lu}\p{Ll} [^] \S\s\S`.split(
    ' ',
  ),
  ...String.raw`\u{1F600} \ud83d\ude00 [[\]] a{,2} \- [a&&b] \x41|\cJ (?<=\s)\D$ straße .$ x* \P{L}\W [^\W\d] \Z`.split(
    ' ',
  ),
];
const SCHEMA = {
  type: 'object',
  required: ['a'],
  properties: { a: { type: 'integer', maximum: 2 }, b: { type: 'string', pattern: '^x\\d$' } },
};
const partOf = () => one([undefined, undefined, undefined, 'boxed', 'last-number', { pattern: one(PATTERNS) }]);

/** For each kind: the settings of a check, and what its texts are made of. */
const KINDS = {
  exact: [() => ({}), WORDS],
  contains: [() => ({}), WORDS],
  f1: [() => ({}), WORDS],
  number: [() => one([{}, { tolerance: 0.01 }, { margin: 0.5 }]), NUMBERS],
  choice: [() => ({}), CHOICES],
  order: [() => ({}), ['1, 2, 3', '3,1,2', 'b, A, 東', '2', '1, 1', 'a', '３', '東']],
  regex: [() => ({ pattern: one(PATTERNS), ignoreCase: random() < 0.5 }), [...WORDS, ...NUMBERS]],
  json: [
    () => one([{}, { schema: SCHEMA }, { schema: { ...SCHEMA, $schema: 'http://json-schema.org/draft-07/schema#' } }]),
    JSONS,
  ],
  format: [() => ({ tags: one([undefined, ['a'], ['<a>', 'b'], ['b', 'a']]) }), WORDS],
  length: [() => ({ min: one([2, 4]), max: one([undefined, 6]), unit: one(['words', 'characters']) }), WORDS],
};

const weighted = () => ({ weight: one([undefined, 0.3, -0.5, 2]), name: one([undefined, undefined, 'own']) });
const checkOf = (kind) => ({ kind, part: partOf(), ...KINDS[kind][0](), ...weighted() });
const anyCheck = () => (random() < 0.1 ? { kind: 'length', max: 3 } : checkOf(one(Object.keys(KINDS))));
const combined = (inner) => ({ kind: one(['sum', 'max']), of: some(inner, 4), ...weighted() });

function attemptOf(pieces) {
  const reference = textOf(pieces, 2);
  const text = one([textOf(pieces, 5), textOf(pieces, 2), reference.toUpperCase(), `${joined(pieces, 2)}${reference}`]);
  return attempt(text, reference, { question: one(QUESTIONS), tokens: one([1, 3, 9]), cutOff: random() < 0.2 });
}

const ALL_PIECES = Object.values(KINDS).flatMap(([, pieces]) => pieces);
const MAKERS = [
  ...Object.entries(KINDS).map(([kind, [, pieces]]) => [kind, () => checkOf(kind), pieces]),
  ['sums and maxima', () => combined(() => (random() < 0.3 ? combined(anyCheck) : anyCheck())), ALL_PIECES],
];

test.each(MAKERS)('%s scores 4,000 random replies as here', async (_, rewardOf, pieces) => {
  const cases = [];
  while (cases.length < 160) {
    const reward = rewardOf();
    const attempts = Array.from({ length: 25 }, () => attemptOf(pieces));
    cases.push({ reward, term: (await settled(reward)).term, attempts });
  }
  const words = [path.join(import.meta.dirname, 'job_probe.py'), path.join(ROOT, 'resources', 'cluster'), 'score'];
  const theirs = JSON.parse(await succeed(await python(), words, { input: JSON.stringify(cases) }));

  const rounded = ({ reward, components, failure }) =>
    JSON.stringify([reward, components, Boolean(failure)], (_, value) =>
      typeof value === 'number' ? Math.round(value * 1e9 + 0.123) : value,
    );
  const [differences, values] = [[], []];
  for (const [index, { reward, attempts }] of cases.entries()) {
    const scorer = await scorerOf(reward);
    for (const [place, tried] of attempts.entries()) {
      const [here, there] = [await scorer.score(tried), theirs[index][place]];
      values.push(here.reward);
      if (rounded(here) !== rounded(there))
        differences.push(JSON.stringify({ reward, tried, here, there }).slice(0, 900));
    }
  }
  expect(differences.slice(0, 5)).toEqual([]);
  // Cases that all earned the same would show nothing.
  const earning = values.filter((value) => value !== 0).length / values.length;
  expect(earning).toSatisfy((share) => share > 0.02 && share < 0.98);
});
