// The grammars are read by llama.cpp itself, and the schemas by Ajv.
import Ajv from 'ajv/dist/2020.js';
import addFormats from 'ajv-formats';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { answerForm, grammarFromStart } from '../../../../electron/lab/serving/grammar/answer-form.ts';
import { runtime } from '../../../support/engine.ts';

const QUICK = { seed: 11, numRuns: 60 };
const ajv = addFormats(new Ajv({ strict: false }));
const NO_TOOLS = { tools: [], mustCall: false, severalCalls: false };

async function acceptorOf(form) {
  const grammar = await runtime.llama.createGrammar({ grammar: grammarFromStart(form) });
  return (text) => grammar._testText(text);
}

const formOf = (schema) => answerForm({ json: { schema, param: 'schema' }, ...NO_TOOLS });

async function expectAgreement(schema, values) {
  const [accepts, isValid] = [await acceptorOf(formOf(schema)), ajv.compile(schema)];
  expect(values.filter((value) => accepts(JSON.stringify(value)))).toEqual(values.filter((value) => isValid(value)));
  return values.filter((value) => isValid(value)).length;
}

const Tree = z.object({
  name: z.string(),
  get children() {
    return z.array(Tree).max(2);
  },
});
const leaf = { name: 'a', children: [] };

test.each([
  [
    'optional keys',
    z.object({ a: z.int().optional(), b: z.boolean(), c: z.null().optional() }),
    [{}, { b: true }, { a: 1, b: false }, { b: true, c: null }, { a: 1 }, { a: 1.5, b: true }, { b: true, d: 1 }],
  ],
  [
    'only optional keys',
    z.object({ a: z.int(), 'b"\\': z.int() }).partial(),
    [{}, { a: 1 }, { 'b"\\': 1 }, { a: 1, 'b"\\': 2 }, []],
  ],
  [
    'unions',
    z.union([z.enum(['x', 'é\n']), z.literal(3), z.array(z.string().nullable())]),
    ['x', 'é\n', 'y', 3, 4, [null, 'a'], [1]],
  ],
  [
    'recursion',
    Tree,
    [
      leaf,
      { name: 'b', children: [leaf, leaf] },
      { name: 'b', children: [leaf, leaf, leaf] },
      { name: 'b', children: [{}] },
    ],
  ],
  ['records', z.record(z.string().max(2), z.boolean()), [{}, { a: true, bb: false }, { abc: true }, { a: 1 }]],
  ['long strings', z.string().min(2).max(1200), [1, 2, 500, 501, 1200, 1201].map((length) => 'x'.repeat(length))],
  ['dates', z.iso.date(), ['2024-02-29', '2023-02-29', '2023-13-01', '1999-12-31']],
  ['addresses', z.email(), ['ada.l@example.org', 'ada@', 'a..b@example.org']],
  ['a start', { type: 'string', pattern: '^/|x$' }, ['/', '/etc/hosts', 'etc', 'ax', 'xa']],
  ["Pydantic's addresses", { type: 'string', format: 'uri', minLength: 1, maxLength: 2083 }, ['https://a.org/b', '']],
  [
    'tuples',
    { prefixItems: [{ type: 'string' }, { type: 'number' }], items: false, minItems: 2, type: 'array' },
    [['a', 1], ['a'], ['a', 1, 2], [1, 'a']],
  ],
  [
    'allOf',
    {
      $defs: { a: { type: 'object', properties: { a: { type: 'number' } }, required: ['a'] } },
      allOf: [{ $ref: '#/$defs/a' }, { properties: { a: { type: 'integer' }, b: { const: 1 } }, required: ['b'] }],
    },
    [{ a: 1, b: 1 }, { a: 1.5, b: 1 }, { a: 1 }, { b: 1 }],
  ],
  [
    'formats',
    { anyOf: ['date-time', 'ipv4', 'uri'].map((format) => ({ type: 'string', format })) },
    ['2020-01-31T23:59:00Z', '2020-04-31T00:00:00Z', '10.0.0.255', '10.0.0.256', 'https://example.org/a?b=1', 'a b'],
  ],
])('the grammar and the schema agree on %s', async (_, schema, values) => {
  const valid = await expectAgreement(schema instanceof z.ZodType ? z.toJSONSchema(schema) : schema, values);
  expect(valid).toBeGreaterThan(0);
  expect(valid).toBeLessThan(values.length);
});

test('a number passes exactly when it is within its bounds', () => {
  const hundredths = fc.oneof(fc.integer({ min: -300, max: 300 }), fc.integer({ min: -1e6, max: 1e6 }));
  return fc.assert(
    fc.asyncProperty(
      hundredths,
      fc.integer({ min: 250, max: 30_000 }),
      fc.boolean(),
      fc.boolean(),
      fc.array(hundredths),
      async (low, span, whole, open, others) => {
        const [from, to] = open ? ['exclusiveMinimum', 'exclusiveMaximum'] : ['minimum', 'maximum'];
        const schema = { type: whole ? 'integer' : 'number', [from]: low / 100, [to]: (low + span) / 100 };
        const near = [low, low + span]
          .flatMap((edge) => [edge - 1, edge, edge + 1])
          .concat(others, low + (span >> 1), 0);
        await expectAgreement(
          schema,
          near.flatMap((value) => [value / 100, Math.floor(value / 100)]),
        );
      },
    ),
    QUICK,
  );
});

test('a text passes exactly when its pattern matches', () => {
  const single = fc.constantFrom('a', 'b', '\\d', '[^a]', '[a"]', '\\\\', '\\.', '好', '(ab|1)', '(?:a{2}b?)');
  const item = fc.tuple(single, fc.constantFrom('', '', '?', '*', '+', '{2}', '{0,2}')).map((parts) => parts.join(''));
  const anchors = fc.tuple(fc.constantFrom('^', '^', ''), fc.constantFrom('$', '$', ''));
  const texts = fc.array(fc.string({ unit: fc.constantFrom(...'ab1"\\.好'), maxLength: 3 }), {
    minLength: 40,
    maxLength: 40,
  });
  return fc.assert(
    fc.asyncProperty(
      fc.array(item, { minLength: 1, maxLength: 3 }),
      anchors,
      texts,
      async (items, [start, end], values) => {
        await expectAgreement({ type: 'string', pattern: start + items.join('') + end }, values);
      },
    ),
    QUICK,
  );
});

test.each([
  [{ properties: { a: { multipleOf: 3 } } }, 'at #/properties/a: "multipleOf" cannot be enforced'],
  [{ pattern: '^(?=a)' }, '"pattern" cannot be enforced, since it has a look-around'],
  [{ format: 'duration' }, '"format" cannot be enforced'],
  [{ type: 'integer', minimum: 0.2, maximum: 0.8 }, 'no integer'],
  [{ $ref: 'other.json' }, 'which is not in this schema'],
  [{ type: 'text' }, '"type" has a value that JSON Schema does not allow'],
  [{ allOf: [{ $ref: '#' }, { type: 'object' }] }, 'too large or too deep'],
])('%j is refused with its place', (schema, message) => expect(() => formOf(schema)).toThrow(message));

test('escaped punctuation is itself, and a schema that is not strict may hold what cannot be enforced', async () => {
  const schema = { type: 'array', uniqueItems: true, items: { pattern: '^\\d\\-[\\:\\]]\\\\-$' } };
  const accepts = await acceptorOf(answerForm({ json: { schema, param: 'schema', strict: false }, ...NO_TOOLS }));
  expect(['1-]\\-', '1-:\\-', '1-:-'].map((text) => accepts(JSON.stringify([text])))).toEqual([true, true, false]);
});

test('a tool that is not strict keeps the part of its schema that can be enforced', async () => {
  const parameters = { properties: { n: { type: 'integer', multipleOf: 3 } }, required: ['n'] };
  const formFor = (strict) =>
    answerForm({ tools: [{ name: 'f', parameters, strict, param: 'p' }], mustCall: true, severalCalls: false });
  const accepts = await acceptorOf(formFor(false));
  const call = (given) => `<tool_call>\n{"name": "f", "arguments": ${given}}\n</tool_call>`;
  const two = `${call('{"n": 3}')}\n${call('{"n": 3}')}`;
  expect([call('{"n": 4}'), call('{"n": "4"}'), call('{}'), two].map(accepts)).toEqual([true, false, false, false]);
  expect(() => formFor(true)).toThrow('multipleOf');
});
