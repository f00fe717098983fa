import { createRequire } from 'node:module';
import path from 'node:path';

/** Data that comes with a library. */
export const packageFile = (library: string, ...parts: string[]): string =>
  path.join(path.dirname(createRequire(import.meta.url).resolve(`${library}/package.json`)), ...parts);
