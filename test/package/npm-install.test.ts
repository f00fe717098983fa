import { cpSync, existsSync, rmSync } from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { onTestFinished, test } from 'vitest';
import { ROOT, succeed } from '../support/command.js';
import { scratchFolder } from '../support/scratch.ts';
import { expectToTrain } from './trains.ts';

/** Without what `npm run` adds, so that nothing of the checkout is at hand. */
const env = {
  ...Object.fromEntries(Object.keys(process.env).flatMap((name) => (name.startsWith('npm_') ? [[name]] : []))),
  NODE_ENV: undefined,
  PATH: process.env.PATH.split(path.delimiter)
    .filter((folder) => !folder.includes('node_modules'))
    .join(path.delimiter),
};

async function install(source, ...options) {
  const prefix = scratchFolder();
  onTestFinished(() => rmSync(prefix, { recursive: true }));
  await succeed('npm', ['install', '--prefix', prefix, '--prefer-offline', ...options, source], { cwd: prefix, env });
  return prefix;
}

/** The working tree as a repository of its own, so that changes count before they are committed. */
async function snapshot() {
  const cwd = scratchFolder();
  const files = await succeed('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard'], { cwd: ROOT });
  for (const file of files.split('\0').filter((name) => name && existsSync(path.join(ROOT, name))))
    cpSync(path.join(ROOT, file), path.join(cwd, file));
  const author = ['-c', 'user.name=test', '-c', 'user.email=test@example.com', '-c', 'commit.gpgsign=false'];
  for (const words of [['init'], ['add', '.'], [...author, 'commit', '-m', 'Snapshot']])
    await succeed('git', words, { cwd });
  return cwd;
}

test('the command trains when installed globally from the archive of npm pack', async () => {
  const folder = scratchFolder();
  const archive = await succeed('npm', ['pack', '--silent', '--pack-destination', folder], { cwd: ROOT, env });
  const prefix = await install(path.join(folder, archive.trim()), '--global');
  await expectToTrain(path.join(prefix, 'bin', 'whetstone'), env);
});

test('the command trains when installed from a git URL, which holds no build', async () => {
  const prefix = await install(`git+${pathToFileURL(await snapshot())}`);
  await expectToTrain(path.join(prefix, 'node_modules', '.bin', 'whetstone'), env);
});
