// ESLint's parser for the scripts of Svelte components. Left to itself, typescript-eslint builds the whole program again
// for each component, which takes minutes in all. This builds one program, from the code that Svelte's parser makes of them.
import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { parseForESLint } from 'svelte-eslint-parser';
import typescript from 'typescript';
import ts from 'typescript-eslint';
import { inRoot } from './checkout.js';

const RENDERER = inRoot('renderer');

/**
 * @typedef {{ filePath: string, projectService?: boolean, programs?: typescript.Program[] }} Options
 * @typedef {(code: string, options: Options) => unknown} Parse
 */

/** @type {Parse} */
const parseTypeScript = ts.parser.parseForESLint;

/** @param {Parse} parse */
const parserWith = (parse) => ({ ...ts.parser, parseForESLint: parse });

/** @param {string} filePath */
function scriptOf(filePath) {
  let script = '';
  const parser = parserWith((code, options) => parseTypeScript((script = code), options));
  try {
    parseForESLint(readFileSync(filePath, 'utf8'), { filePath, parser });
  } catch {
    // ESLint reports it when it comes to that file.
  }
  return script;
}

function buildProgram() {
  const files = readdirSync(RENDERER, { recursive: true, encoding: 'utf8' }).map((file) => path.join(RENDERER, file));
  const scripts = new Map(files.filter((file) => /\.svelte(\.ts)?$/.test(file)).map((file) => [file, scriptOf(file)]));
  const { config } = typescript.readConfigFile(path.join(RENDERER, 'tsconfig.json'), typescript.sys.readFile);
  const { options, fileNames } = typescript.parseJsonConfigFileContent(config, typescript.sys, RENDERER);
  const host = typescript.createCompilerHost(options, true);
  host.readFile = (file) => scripts.get(path.resolve(file)) ?? typescript.sys.readFile(file);
  const roots = [...fileNames, ...scripts.keys()];
  return typescript.createProgram(roots, { ...options, allowNonTsExtensions: true }, host);
}

/** @type {typescript.Program | undefined} */
let program;

export const componentParser = parserWith((code, options) => {
  program ??= buildProgram();
  // In an editor, a component may have changed since.
  const isCurrent = program.getSourceFile(options.filePath)?.text === code;
  return parseTypeScript(code, isCurrent ? { ...options, projectService: false, programs: [program] } : options);
});
