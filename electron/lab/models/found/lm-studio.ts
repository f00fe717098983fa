import { readFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import path from 'node:path';
import { z } from 'zod';
import { statOf } from '../../workspace/files.ts';
import { readJson } from '../../workspace/records.ts';
import { ggufStem, ggufsUnder, type Candidate } from './candidate.ts';

const Settings = z.object({ downloadsFolder: z.string().min(1) });
/** PUBLISHER/REPOSITORY/FILE, with a folder for the parts of a large model. */
const DEPTH = 4;

/** source: `findLMStudioHome` in LM Studio's SDK, the same on every system */
async function homeFolder(): Promise<string> {
  if (process.env.LMSTUDIO_HOME) return process.env.LMSTUDIO_HOME;
  const pointer = await readFile(path.join(homedir(), '.lmstudio-home-pointer'), 'utf8').catch(() => '');
  const older = path.join(homedir(), '.cache', 'lm-studio');
  return pointer.trim() || ((await statOf(older)) ? older : path.join(homedir(), '.lmstudio'));
}

export async function lmStudioCandidates(): Promise<Candidate[]> {
  const home = await homeFolder();
  const settings = await readJson(path.join(home, 'settings.json'), Settings, '').catch(() => undefined);
  const folder = path.resolve(home, settings?.downloadsFolder ?? 'models');
  return (await ggufsUnder(folder, DEPTH)).map((file) => ({
    name: `lmstudio:${ggufStem(file)}`,
    owner: 'LM Studio',
    path: path.join(folder, file),
  }));
}
