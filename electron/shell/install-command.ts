import { homedir } from 'node:os';
import path from 'node:path';
import { app, dialog, type MessageBoxOptions } from 'electron';
import { toApiError } from '../api/failures.ts';
import { linkCommand, wasCancelled, writeBatchCommand } from './command-link.ts';

/** A folder that the system puts on every terminal's path. */
function commandFolder(): string {
  if (process.platform === 'darwin') return '/usr/local/bin';
  if (process.platform !== 'win32') return path.join(homedir(), '.local', 'bin');
  return path.join(process.env.LOCALAPPDATA ?? path.join(homedir(), 'AppData', 'Local'), 'Microsoft', 'WindowsApps');
}

/** On a Mac, an app's own path says nothing of a terminal's. */
const isOnPath = (folder: string): boolean =>
  process.platform === 'darwin' ||
  (process.env.PATH ?? '').split(path.delimiter).some((entry) => entry && path.relative(entry, folder) === '');

async function install(): Promise<MessageBoxOptions> {
  if (!app.isPackaged) throw new Error('This copy runs from its sources; run "npm link" in their folder instead.');
  // From a disk image or Downloads, macOS runs the app at a path that will not last.
  if (process.platform === 'darwin' && !app.isInApplicationsFolder())
    throw new Error('Move Whetstone to the Applications folder, open it from there, and try again.');
  const [name, put] = process.platform === 'win32' ? ['whetstone.cmd', writeBatchCommand] : ['whetstone', linkCommand];
  const folder = commandFolder();
  const file = path.join(folder, name);
  await put(path.join(process.resourcesPath, 'bin', name), file);
  const first = isOnPath(folder) ? 'Open a new terminal' : `Add ${folder} to your PATH, open a new terminal`;
  return {
    type: 'info',
    message: 'The whetstone command is installed.',
    detail: `${first} and run "whetstone --help". To remove the command, delete ${file}.`,
  };
}

/** Installs the `whetstone` command, and tells the user how that went. */
export async function installCommand(): Promise<void> {
  const outcome = await install().catch((error: unknown): MessageBoxOptions | undefined => {
    if (wasCancelled(error)) return undefined;
    const detail = toApiError(error).message;
    return { type: 'warning', message: 'The whetstone command was not installed.', detail };
  });
  if (outcome) await dialog.showMessageBox(outcome);
}
