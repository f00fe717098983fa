// Reads JavaScript without running it.
import { parse, type Program } from 'acorn';
import { z } from 'zod';
import { SandboxError } from './sandbox.ts';

const ParseError = z.object({ message: z.string(), loc: z.object({ line: z.number() }) });

export type Statement = Program['body'][number];

export function statementsOf(code: string, { mayReturn = false } = {}): Statement[] {
  try {
    return parse(code, {
      ecmaVersion: 'latest',
      allowImportExportEverywhere: true,
      allowAwaitOutsideFunction: true,
      allowReturnOutsideFunction: mayReturn,
    }).body;
  } catch (error) {
    const fault = ParseError.safeParse(error).data;
    const where = fault && `at line ${fault.loc.line} (${fault.message.replace(/ \(\d+:\d+\)$/, '')})`;
    throw new SandboxError(`is not valid JavaScript ${where ?? '(it is nested too deeply)'}`);
  }
}

export function namesDeclared(statement: Statement): string[] {
  if (statement.type === 'FunctionDeclaration' || statement.type === 'ClassDeclaration') return [statement.id.name];
  if (statement.type !== 'VariableDeclaration') return [];
  return statement.declarations.flatMap(({ id }) => (id.type === 'Identifier' ? [id.name] : []));
}

/** The beginning of a statement that only a module may have, and what a script has in its place. */
function moduleSyntax(statement: Statement): { end: number; instead: string } | undefined {
  if (statement.type === 'ImportDeclaration') return { end: statement.end, instead: ';' };
  if (statement.type === 'ExportNamedDeclaration')
    return { end: statement.declaration?.start ?? statement.end, instead: ';' };
  if (statement.type !== 'ExportDefaultDeclaration') return undefined;
  const { declaration } = statement;
  const isNamed = 'id' in declaration && declaration.id;
  // A function is there before its declaration, and a class is not.
  const name = declaration.type === 'FunctionDeclaration' && declaration.id?.name;
  return {
    end: declaration.start,
    instead: name ? `;module.exports = ${name};` : isNamed ? ';' : ';module.exports = ',
  };
}

/** The same code on the same lines, without `import` and `export`. It may then assign to `module.exports`. */
export function asScript(code: string): string {
  let [script, position] = ['', 0];
  for (const statement of statementsOf(code)) {
    const syntax = moduleSyntax(statement);
    if (!syntax) continue;
    const lineBreaks = code.slice(statement.start, syntax.end).replace(/[^\n]/g, '');
    script += code.slice(position, statement.start) + syntax.instead + lineBreaks;
    position = syntax.end;
  }
  return script + code.slice(position);
}
