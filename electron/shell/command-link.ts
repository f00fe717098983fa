// Puts the packaged app's `whetstone` script on the user's path. It needs no Electron.
import { execFile } from 'node:child_process';
import { lstat, mkdir, readFile, readlink, rm, symlink, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { promisify } from 'node:util';

/** Where the script lies in any copy of the app, even one that has since been moved or deleted. */
const OUR_SCRIPT = /\/[Rr]esources\/bin\/whetstone$/;
const OUR_HEADING = '@echo off\r\nrem Installed by Whetstone.\r\n';

export class ForeignCommandError extends Error {
  constructor(file: string) {
    super(`${file} exists, and this app did not put it there; remove or rename it, then try again.`);
  }
}

const codeOf = (error: unknown): unknown => (error instanceof Error && 'code' in error ? error.code : undefined);

async function entryAt(file: string) {
  return lstat(file).catch((error: unknown) => {
    if (codeOf(error) !== 'ENOENT') throw error;
  });
}

/** The shell command comes from AppleScript's own quoting, so no path is read as code. */
async function linkAsAdministrator(script: string, link: string, replace: boolean): Promise<void> {
  const [source, folder, destination] = [1, 2, 3].map((index) => `quoted form of item ${index} of argv`);
  const command = `"/bin/mkdir -p " & ${folder} & " && /bin/ln -sn${replace ? 'f' : ''} " & ${source} & " " & ${destination}`;
  const prompt = '"Whetstone wants to install its command."';
  const lines = [
    'on run argv',
    `do shell script ${command} with prompt ${prompt} with administrator privileges`,
    'end run',
  ];
  const words = [...lines.flatMap((line) => ['-e', line]), script, path.dirname(link), link];
  await promisify(execFile)('/usr/bin/osascript', words);
}

/** AppleScript's error number for Cancel. */
export const wasCancelled = (error: unknown): boolean => error instanceof Error && /\(-128\)\s*$/.test(error.message);

/** For macOS and Linux. */
export async function linkCommand(script: string, link: string): Promise<void> {
  const existing = await entryAt(link);
  const source = existing?.isSymbolicLink() ? await readlink(link) : '';
  if (source === script) return;
  if (existing && !OUR_SCRIPT.test(source)) throw new ForeignCommandError(link);
  try {
    await mkdir(path.dirname(link), { recursive: true });
    if (existing) await rm(link);
    await symlink(script, link);
  } catch (error) {
    if (process.platform !== 'darwin' || (codeOf(error) !== 'EACCES' && codeOf(error) !== 'EPERM')) throw error;
    await linkAsAdministrator(script, link, existing !== undefined);
  }
}

/** cmd reads each line in the console's code page, so the line with the path is read as UTF-8. chcp would eat input. */
const batchFile = (script: string): string =>
  OUR_HEADING +
  [
    'setlocal DisableDelayedExpansion',
    `for /f "tokens=2 delims=:." %%p in ('chcp ^<nul') do set "whetstone_page=%%p"`,
    'chcp 65001 <nul >nul',
    `set "whetstone_script=${script.replaceAll('%', '%%')}"`,
    'chcp %whetstone_page% <nul >nul',
    '"%whetstone_script%" %*',
    '',
  ].join('\r\n');

/** For Windows, where only an administrator may make a link. */
export async function writeBatchCommand(script: string, file: string): Promise<void> {
  const existing = await entryAt(file);
  if (existing && !(existing.isFile() && (await readFile(file, 'utf8')).startsWith(OUR_HEADING)))
    throw new ForeignCommandError(file);
  await mkdir(path.dirname(file), { recursive: true });
  await writeFile(file, batchFile(script), { flag: existing ? 'w' : 'wx' });
}
