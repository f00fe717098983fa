// Runs a model's JavaScript against test cases.
import { z } from 'zod';
import { parseJson } from '../json.ts';
import { asScript, namesDeclared, statementsOf } from '../sandbox/program.ts';
import { runSandboxed, SandboxError } from '../sandbox/sandbox.ts';
import { CheckFailure } from './check-failure.ts';
import type { Checker } from './checks.ts';
import { fencesIn, unfenced } from './fences.ts';
import type { CheckOf } from './spec.ts';
import { HARNESS, RUN_CASE } from './test-harness.ts';

const CaseList = z.array(z.union([z.string(), z.object({ call: z.string(), expected: z.json() })]));
const JAVASCRIPT = ['', 'js', 'javascript', 'mjs', 'cjs', 'node'];
const EXAMPLE = 'write lines such as assert.equal(add(1, 2), 3), or [{"call": "add(1, 2)", "expected": 3}]';

function asAssertions(text: string): string {
  const json = parseJson(text);
  if (!Array.isArray(json)) return text;
  const list = CaseList.safeParse(json).data;
  if (!list) throw new CheckFailure(`has a case without "call" or "expected"; ${EXAMPLE}`);
  const lines = list.map((one) =>
    typeof one === 'string'
      ? one
      : `assert.deepStrictEqual(await (${one.call.trim().replace(/;$/, '')}), ${JSON.stringify(one.expected)})`,
  );
  return lines.join(';\n');
}

/** Each statement that asserts, by itself or through a function, is a case. The others prepare for those. */
function compileCases(text: string): { program: string; count: number } {
  let script: string;
  try {
    script = asScript(asAssertions(unfenced(text)));
  } catch (error) {
    throw error instanceof SandboxError ? new CheckFailure(`has a case that ${error.message}; ${EXAMPLE}`) : error;
  }
  const asserting = new Set(['assert']);
  const asserts = (source: string): boolean => source.split(/[^\w$]+/).some((word) => asserting.has(word));
  const statements = statementsOf(script).map((node) => ({ node, source: script.slice(node.start, node.end) }));
  for (const { node, source } of statements) {
    if (asserts(source)) for (const name of namesDeclared(node)) asserting.add(name);
  }
  let count = 0;
  const lines = statements.map(({ node, source }) => {
    if (node.type.endsWith('Declaration') || !asserts(source)) return source;
    count++;
    return `await ${RUN_CASE}(async () => {${node.type === 'ExpressionStatement' ? 'return ' : ''}${source}})`;
  });
  if (count === 0) throw new CheckFailure(`has no cases; ${EXAMPLE}`);
  return { program: lines.join(';\n'), count };
}

/** The last block that defines something, since models follow their code with examples of its use. */
function solutionIn(answer: string): string | undefined {
  const fences = fencesIn(answer).filter(({ language }) => JAVASCRIPT.includes(language));
  const solutions = (fences.length > 0 ? fences : [{ code: answer }]).flatMap(({ code }) => {
    try {
      const script = asScript(code);
      const names = statementsOf(script).flatMap(namesDeclared);
      const definesFunction =
        /\bfunction\b|\bclass\b|=>/.test(script) && (names.length > 0 || script.includes('exports'));
      return [{ definesFunction, body: `{${script}\n;return {${names.join()}}}` }];
    } catch (error) {
      if (error instanceof SandboxError) return [];
      throw error;
    }
  });
  return (solutions.findLast(({ definesFunction }) => definesFunction) ?? solutions.at(-1))?.body;
}

/** Code that does not compile, throws or never ends is a wrong answer, and no fault of the check's. */
export function testsChecker({ cases }: CheckOf<'tests'>): Checker {
  const shared = cases === undefined ? undefined : compileCases(cases);
  return async ({ answer, attempt }) => {
    const { program, count } = shared ?? compileCases(attempt.reference);
    const solution = solutionIn(answer);
    if (solution === undefined) return 0;
    try {
      const passed = await runSandboxed({ code: `(${HARNESS})(...${JSON.stringify([solution, program])})` });
      return z.number().parse(passed) / count;
    } catch (error) {
      if (error instanceof SandboxError) return 0;
      throw error;
    }
  };
}
