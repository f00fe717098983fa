// What the scripts share. It needs nothing but Node, since it runs before anything is installed.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import path from 'node:path';

export const ROOT = path.resolve(import.meta.dirname, '..');

/** @param {string[]} parts */
export const inRoot = (...parts) => path.join(ROOT, ...parts);

/**
 * @param {string} message
 * @returns {never}
 */
export function fail(message) {
  console.error(message);
  process.exit(1);
}

/**
 * Output goes to standard error, so that it never mixes with a command's --json.
 * @param {string} what
 * @param {string[]} nodeArguments
 */
export function runNode(what, nodeArguments, cwd = ROOT) {
  const { status } = spawnSync(process.execPath, nodeArguments, { cwd, stdio: ['ignore', 2, 2] });
  if (status !== 0) fail(`${what} failed; the messages above say why.`);
}

/**
 * Installs what the lock file in a folder lists.
 * @param {string} folder
 * @param {string[]} options
 */
export function installLocked(folder, options) {
  const npm = process.env.npm_execpath ?? fail('Run this through npm, as "npm run build" or "npm run package".');
  runNode('Installing', [npm, 'ci', '--prefer-offline', '--loglevel=error', ...options], folder);
}

/** @param {string[]} sources files and folders of the checkout */
export function hashOf(sources) {
  const hash = createHash('sha256');
  const files = sources.flatMap((source) =>
    statSync(inRoot(source)).isDirectory()
      ? readdirSync(inRoot(source), { recursive: true, encoding: 'utf8' }).map((name) => path.join(source, name))
      : [source],
  );
  for (const file of files.sort())
    if (statSync(inRoot(file)).isFile()) hash.update(file).update(readFileSync(inRoot(file)));
  return hash.digest('hex');
}

/**
 * Makes a folder anew, unless it was last made, to the end, from the same inputs.
 * @param {string} folder
 * @param {string} inputs
 * @param {() => unknown} make
 */
export async function makeIfStale(folder, inputs, make, stampFile = path.join(folder, '.stamp')) {
  if (existsSync(folder) && existsSync(stampFile) && readFileSync(stampFile, 'utf8') === inputs) return;
  for (const stale of [stampFile, folder]) rmSync(stale, { recursive: true, force: true });
  await make();
  writeFileSync(stampFile, inputs);
}
