import { parseDocument, type ParseOptions, type SchemaOptions } from 'yaml';

const FENCED = /^(\s*)```\w*(\n[^]*\n)```\s*$/;
/** A line's indentation, its key, and the gap after that. */
const LINE_START = /^[- \u00a0]*(?:\w+:\u00a0)?/gm;

/** YAML is often copied from a web page, with its fence and its no-break spaces. Lines keep their numbers. */
export const yamlDocument = (
  text: string,
  version: '1.1' | '1.2' = '1.2',
  options: ParseOptions & SchemaOptions = {},
) =>
  parseDocument(
    text
      .replace(/\r\n?/g, '\n')
      .replace(FENCED, '$1$2')
      .replace(LINE_START, (start) => start.replaceAll('\u00a0', ' ')),
    { version, logLevel: 'error', ...options },
  );
