import { homedir } from 'node:os';
import path from 'node:path';

/** The folder of plain files that holds all of a user's work. */
export interface Workspace {
  readonly root: string;
}

function applicationData(): string {
  const { APPDATA, XDG_DATA_HOME } = process.env;
  if (process.platform === 'darwin') return path.join(homedir(), 'Library', 'Application Support', 'Whetstone');
  if (process.platform === 'win32')
    return path.join(APPDATA || path.join(homedir(), 'AppData', 'Roaming'), 'Whetstone');
  return path.join(XDG_DATA_HOME || path.join(homedir(), '.local', 'share'), 'whetstone');
}

export const defaultWorkspace = (): Workspace => ({
  root: path.resolve(process.env.WHETSTONE_HOME || applicationData()),
});

export const modelsFolder = ({ root }: Workspace): string => path.join(root, 'models');
export const downloadsFolder = ({ root }: Workspace): string => path.join(root, 'downloads');
export const conversationsFolder = ({ root }: Workspace): string => path.join(root, 'conversations');
export const librariesFolder = ({ root }: Workspace): string => path.join(root, 'libraries');
/** What can be made again from the documents. */
export const documentCacheFolder = ({ root }: Workspace): string => path.join(root, 'cache');
export const contextTestsFolder = ({ root }: Workspace): string => path.join(root, 'context-tests');
export const recordingsFolder = ({ root }: Workspace): string => path.join(root, 'recordings');
export const questionSetsFolder = ({ root }: Workspace): string => path.join(root, 'question-sets');
export const recipesFolder = ({ root }: Workspace): string => path.join(root, 'recipes');
/** What the stages of recipes have made. */
export const stagesFolder = ({ root }: Workspace): string => path.join(root, 'stages');
export const serversFolder = ({ root }: Workspace): string => path.join(root, 'servers');
export const runsFolder = ({ root }: Workspace): string => path.join(root, 'runs');
export const servingFile = ({ root }: Workspace): string => path.join(root, 'serving.json');
export const webFile = ({ root }: Workspace): string => path.join(root, 'web.json');

/** Paths inside the workspace are stored relative to it, so that it can be moved or copied. */
export function toStoredPath({ root }: Workspace, file: string): string {
  const relative = path.relative(root, file);
  const inside = !relative.startsWith(`..${path.sep}`) && !path.isAbsolute(relative);
  return inside ? relative.split(path.sep).join('/') : path.resolve(file);
}

export const fromStoredPath = ({ root }: Workspace, stored: string): string => path.resolve(root, stored);
