// Finds the files that some files and folders stand for. It opens none of them.
import type { Stats } from 'node:fs';
import { readdir, realpath, stat } from 'node:fs/promises';
import path from 'node:path';
import { describeFailure } from '../../errors.ts';
import type { UnreadFile } from '../document.ts';
import { whyUnsupported } from '../extract/formats.ts';

export const MAX_FILES = 20_000;
const MAX_FOLDER_DEPTH = 64;

/** Hidden files, the lock files of Office, backups, and what systems and tools keep for themselves. */
const CLUTTER = /^\.|^~\$|^~.*\.tmp$|~$|^(node_modules|__pycache__|__MACOSX|Thumbs\.db|desktop\.ini|Icon\r)$/i;
/** Before macOS 14, iCloud leaves this in place of a file that it has taken off the disk. */
const ICLOUD_STUB = /^\.(.+)\.icloud$/;

export const inTheCloud = (file: string): string =>
  `${file} is only in the cloud; download it (in Finder, Download Now; in Explorer, Always keep on this device).`;

export interface FoundFile {
  readonly file: string;
  readonly stats: Stats;
}

export interface Survey {
  readonly files: FoundFile[];
  /** What may hold text, and could not be looked at. */
  readonly unreachable: UnreadFile[];
  /** Kinds of file that hold no text to read. */
  readonly unsupported: UnreadFile[];
}

export const isWithin = (file: string, source: string): boolean =>
  file === source || file.startsWith(source.endsWith(path.sep) ? source : source + path.sep);

/** What a source names itself is taken whatever its name. `except` is the workspace, which holds copies of the texts. */
export async function survey(
  sources: readonly string[],
  isHeld: (file: string) => boolean,
  except: string,
  signal: AbortSignal,
): Promise<Survey> {
  const found: Survey = { files: [], unreachable: [], unsupported: [] };
  const seen = new Set<string>();
  const links: { file: string; depth: number }[] = [];
  const miss = (file: string, reason: string): void => void found.unreachable.push({ file, reason, bytes: 0 });
  const order = new Intl.Collator('en', { numeric: true });
  let count = 0;

  async function look(file: string, depth: number) {
    const [stats, real] = await Promise.all([stat(file), realpath(file)]);
    if (seen.has(real)) return [];
    seen.add(real);
    if (stats.isDirectory()) {
      if (depth > MAX_FOLDER_DEPTH)
        throw new Error(`${file} lies over ${MAX_FOLDER_DEPTH} folders deep; add it by itself.`);
      return depth > 0 && file === except ? [] : await readdir(file, { withFileTypes: true });
    }
    const unsupported = stats.isFile()
      ? depth > 0 && whyUnsupported(file)
      : 'is a pipe or a device; save its text in a file';
    if (unsupported) found.unsupported.push({ file, reason: `${path.basename(file)} ${unsupported}.`, bytes: 0 });
    else found.files.push({ file, stats });
    return [];
  }

  async function visit(file: string, depth: number): Promise<void> {
    signal.throwIfAborted();
    if (!isHeld(file)) return;
    const listed = (await look(file, depth).catch((error: unknown) => miss(file, describeFailure(error)))) ?? [];
    const entries = listed.filter(({ name }) => !CLUTTER.test(name) || ICLOUD_STUB.test(name));
    if ((count += entries.length) > MAX_FILES) {
      const most = MAX_FILES.toLocaleString('en');
      throw new Error(
        `With ${file} there are over ${most} files and folders to read; choose fewer or smaller folders.`,
      );
    }
    for (const entry of entries.sort((a, b) => order.compare(a.name, b.name))) {
      const [inner, stubbed] = [path.join(file, entry.name), ICLOUD_STUB.exec(entry.name)?.[1]];
      if (stubbed) miss(path.join(file, stubbed), inTheCloud(stubbed));
      else if (entry.isSymbolicLink()) links.push({ file: inner, depth: depth + 1 });
      else await visit(inner, depth + 1);
    }
  }

  for (const source of sources) await visit(source, 0);
  // Last, so that a file goes by its own name. A link to a folder above it would bring in all that lies around.
  for (const { file, depth } of links) {
    const [target, place] = await Promise.all([realpath(file).catch(() => file), realpath(path.dirname(file))]);
    if (!isWithin(place, target)) await visit(file, depth);
  }
  return found;
}

/** For each path, its shortest end that tells it from the others. */
export function shortNames(files: readonly string[]): string[] {
  const endsOf = (file: string): string[] =>
    file.split(path.sep).map((_, index, parts) => parts.slice(-1 - index).join('/'));
  const uses = new Map<string, number>();
  for (const file of files) for (const end of endsOf(file)) uses.set(end, (uses.get(end) ?? 0) + 1);
  return files.map((file) => endsOf(file).find((end) => uses.get(end) === 1) ?? file);
}
