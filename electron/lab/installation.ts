import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { z } from 'zod';

function findRoot(folder: string): string {
  if (existsSync(path.join(folder, 'package.json'))) return folder;
  if (path.dirname(folder) === folder) throw new Error("Whetstone's own files are incomplete; install it again.");
  return findRoot(path.dirname(folder));
}

const ROOT = findRoot(path.dirname(fileURLToPath(import.meta.url)));

/** A file of the installed product. */
export const installedFile = (...parts: string[]): string => path.join(ROOT, ...parts);

export const VERSION = z
  .object({ version: z.string() })
  .parse(JSON.parse(readFileSync(installedFile('package.json'), 'utf8'))).version;
