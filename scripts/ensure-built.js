// Installs and builds whatever is missing or out of date. It needs nothing but Node, since it runs first.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { chmodSync, existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import path from 'node:path';

const root = path.resolve(import.meta.dirname, '..');
const SOURCES = ['native', 'electron', 'renderer', 'tsconfig.json', 'vite.config.ts', 'package-lock.json'];

/** @param {string[]} parts */
const inRoot = (...parts) => path.join(root, ...parts);

/**
 * Output goes to standard error, so that it never mixes with a command's --json.
 * @param {string} what
 * @param {string[]} nodeArguments
 */
function run(what, nodeArguments) {
  if (spawnSync(process.execPath, nodeArguments, { cwd: root, stdio: ['ignore', 2, 2] }).status === 0) return;
  console.error(`${what} failed; the messages above say why.`);
  process.exit(1);
}

function sourceStamp() {
  const hash = createHash('sha256');
  const files = SOURCES.flatMap((source) =>
    statSync(inRoot(source)).isDirectory()
      ? readdirSync(inRoot(source), { recursive: true, encoding: 'utf8' }).map((name) => path.join(source, name))
      : [source],
  );
  for (const file of files.sort())
    if (statSync(inRoot(file)).isFile()) hash.update(file).update(readFileSync(inRoot(file)));
  return hash.digest('hex');
}

function installIfNeeded() {
  const installed = statSync(inRoot('node_modules', '.package-lock.json'), { throwIfNoEntry: false });
  // npm writes the lock file just before or after its own record of what is installed.
  if (installed && installed.mtimeMs + 5000 > statSync(inRoot('package-lock.json')).mtimeMs) return;
  const npm = process.env.npm_execpath;
  if (!npm) throw new Error('Run this through npm, as "npm run build".');
  console.error('Installing dependencies…');
  run('Installing', [npm, 'ci', '--include=dev', '--loglevel=error']);
}

function buildIfNeeded() {
  const [stampFile, stamp] = [inRoot('dist', '.stamp'), sourceStamp()];
  if (existsSync(stampFile) && readFileSync(stampFile, 'utf8') === stamp) return;
  console.error('Building…');
  rmSync(inRoot('dist'), { recursive: true, force: true });
  run('Compiling', [inRoot('node_modules', 'typescript', 'bin', 'tsc'), '--noCheck']);
  run('Bundling the window', [inRoot('node_modules', 'vite', 'bin', 'vite.js'), 'build']);
  chmodSync(inRoot('dist', 'electron', 'cli', 'main.js'), 0o755);
  writeFileSync(stampFile, stamp);
}

installIfNeeded();
buildIfNeeded();
