import { readdir, stat } from 'node:fs/promises';
import path from 'node:path';
import { shardNames } from '../../../../native/ggml/gguf-reader.ts';

/** A file or folder in another program's store that may be a model. */
export interface Candidate {
  /** Usable as a MODEL. */
  readonly name: string;
  readonly owner: 'LM Studio' | 'Ollama' | 'Hugging Face';
  readonly path: string;
  /** The Hub repository of which this is a copy. */
  readonly repository?: string;
  readonly adapterFile?: string;
}

/** Relative paths with forward slashes. Links are followed, and what is hidden or cannot be read is left out. */
export async function filesUnder(folder: string, depth: number): Promise<string[]> {
  const names = depth > 0 ? await readdir(folder).catch(() => []) : [];
  const below = async (name: string): Promise<string[]> => {
    const found = await stat(path.join(folder, name)).catch(() => undefined);
    if (!found?.isDirectory()) return found?.isFile() ? [name] : [];
    return (await filesUnder(path.join(folder, name), depth - 1)).map((file) => `${name}/${file}`);
  };
  const visible = names.filter((name) => !name.startsWith('.')).sort();
  return (await Promise.all(visible.map(below))).flat();
}

/** Whole GGUF files, and the first part of each split one. */
export const ggufsUnder = async (folder: string, depth: number): Promise<string[]> =>
  (await filesUnder(folder, depth)).filter((file) => /\.gguf$/i.test(file) && shardNames(file)[0] === file);

export const ggufStem = (file: string): string => file.replace(/(-\d{5}-of-\d{5})?\.gguf$/i, '');
