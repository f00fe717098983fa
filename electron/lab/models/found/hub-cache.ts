import { readdir, readFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import path from 'node:path';
import { statOf } from '../../workspace/files.ts';
import { ggufStem, ggufsUnder, type Candidate } from './candidate.ts';

/** source: constants.py in huggingface_hub, the same on every system */
function cacheFolder(): string {
  const { HF_HUB_CACHE, HUGGINGFACE_HUB_CACHE, HF_HOME, XDG_CACHE_HOME } = process.env;
  const home = HF_HOME || path.join(XDG_CACHE_HOME || '~/.cache', 'huggingface');
  const folder = HF_HUB_CACHE || HUGGINGFACE_HUB_CACHE || path.join(home, 'hub');
  return path.resolve(folder.replace(/^~(?=[/\\]|$)/, homedir));
}

/** The snapshot of the main branch. A file appears there, as a link or a copy, only once it is whole. */
async function candidatesIn(folder: string): Promise<Candidate[]> {
  const repository = path.basename(folder).split('--').slice(1).join('/');
  const commit = (await readFile(path.join(folder, 'refs', 'main'), 'utf8')).trim();
  const snapshot = path.join(folder, 'snapshots', commit);
  const candidate = (name: string, file: string): Candidate => ({
    name: `hf:${name}`,
    owner: 'Hugging Face',
    path: path.join(snapshot, file),
    repository,
  });
  const ggufs = (await ggufsUnder(snapshot, 3)).map((file) => candidate(`${repository}/${ggufStem(file)}`, file));
  return (await statOf(path.join(snapshot, 'config.json'))) ? [...ggufs, candidate(repository, '')] : ggufs;
}

export async function hubCacheCandidates(): Promise<Candidate[]> {
  const cache = cacheFolder();
  const names = (await readdir(cache)).filter((name) => name.startsWith('models--')).sort();
  return (await Promise.all(names.map((name) => candidatesIn(path.join(cache, name)).catch(() => [])))).flat();
}
