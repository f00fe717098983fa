// Opens the window, or serves the same screen to a browser where there can be no window.
import { spawn, spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import path from 'node:path';

const root = path.resolve(import.meta.dirname, '..');
const DOWNLOAD_TIMEOUT = 300_000;
/** Electron that fails sooner than this never showed a window. */
const STARTUP_TIME = 10_000;

/** Electron's package fetches its binary when first asked for it; a failure there must not end this script. */
function electronBinary() {
  const options = { cwd: root, timeout: DOWNLOAD_TIMEOUT, encoding: /** @type {const} */ ('utf8') };
  if (
    !process.env.ELECTRON_OVERRIDE_DIST_PATH &&
    !existsSync(path.join(root, 'node_modules', 'electron', 'path.txt'))
  ) {
    console.error('Fetching Electron…');
  }
  const { status, stdout } = spawnSync(
    process.execPath,
    ['--input-type=commonjs', '-p', 'require("electron")'],
    options,
  );
  const binary = stdout.trim().split('\n').at(-1) ?? '';
  return status === 0 && existsSync(binary) ? binary : undefined;
}

/**
 * @param {string} command
 * @param {string[]} words
 * @returns {Promise<{ failed: boolean, asked: boolean }>}
 */
function runToEnd(command, words) {
  // Editors built on Electron leave the first set in their terminals.
  const env = { ...process.env, ELECTRON_RUN_AS_NODE: undefined, WHETSTONE_NODE: process.execPath };
  const child = spawn(command, words, { stdio: 'inherit', env });
  let asked = false;
  for (const signal of /** @type {const} */ (['SIGINT', 'SIGTERM'])) {
    process.on(signal, () => {
      asked = true;
      child.kill(signal);
    });
  }
  return new Promise((resolve) => {
    child.on('error', () => resolve({ failed: true, asked }));
    child.on('exit', (code) => resolve({ failed: code !== 0, asked }));
  });
}

/** @returns {Promise<string | undefined>} why there is no window */
async function openWindow() {
  if (process.platform === 'linux' && !process.env.DISPLAY && !process.env.WAYLAND_DISPLAY)
    return 'There is no display';
  const binary = electronBinary();
  if (!binary) return "Electron's binary is missing";
  const started = Date.now();
  // Chromium will not start its sandbox as root.
  const { failed, asked } = await runToEnd(binary, process.getuid?.() === 0 ? [root, '--no-sandbox'] : [root]);
  if (failed && !asked && Date.now() - started < STARTUP_TIME) return 'Electron could not start';
  process.exitCode = Number(failed && !asked);
  return undefined;
}

const reason = await openWindow();
if (reason) {
  console.error(`${reason}, so the app is served to your browser instead.`);
  const serve = [path.join(root, 'dist', 'electron', 'cli', 'main.js'), 'serve', ...process.argv.slice(2)];
  process.exitCode = Number((await runToEnd(process.execPath, serve)).failed);
}
