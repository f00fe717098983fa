import { spawn } from 'node:child_process';
import { readFileSync } from 'node:fs';
import path from 'node:path';

export const ROOT = path.resolve(import.meta.dirname, '../..');
export const BIN = path.join(ROOT, JSON.parse(readFileSync(path.join(ROOT, 'package.json'), 'utf8')).bin.whetstone);

/** Starts a program in a process group of its own, as a shell would. */
export function start(program, words, options = {}) {
  const env = { ...process.env, ...options.env };
  const child = spawn(program, words.map(String), { cwd: options.cwd, env, detached: true });
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr']) child[name].setEncoding('utf8').on('data', (text) => (output[name] += text));
  child.stdin.end(options.input);
  const ended = new Promise((resolve, reject) => {
    child.on('error', reject).on('close', (code) => resolve({ code, ...output }));
  });
  /** The first match of the pattern in what it prints. */
  const printed = (pattern) =>
    new Promise((resolve, reject) => {
      const look = () => {
        const match = pattern.exec(output.stdout + output.stderr);
        if (match) resolve(match);
      };
      for (const name of ['stdout', 'stderr']) child[name].on('data', look);
      look();
      ended.then(() => reject(new Error(`It ended without printing ${pattern}:\n${output.stderr}`)), reject);
    });
  return { pid: child.pid, ended, printed, signalGroup: (signal) => process.kill(-child.pid, signal) };
}

export async function succeed(program, words, options) {
  const { code, stdout, stderr } = await start(program, words, options).ended;
  if (code !== 0)
    throw new Error(`${program} ${words.join(' ')} ended with ${code}:\n${stdout}\n${stderr.slice(-4000)}`);
  return stdout;
}

/** The built command, on one workspace. */
export function whetstoneIn(home, extraEnv = {}) {
  const env = { WHETSTONE_HOME: home, ...extraEnv };
  const begin = (...words) => start(process.execPath, [BIN, ...words], { env });
  return {
    env,
    start: begin,
    run: (...words) => begin(...words).ended,
    json: async (...words) => JSON.parse(await succeed(process.execPath, [BIN, ...words, '--json'], { env })),
  };
}
