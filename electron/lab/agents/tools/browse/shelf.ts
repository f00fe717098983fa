// The files and folders of a corpus, by name. It never looks at the disk.
import { posix, sep } from 'node:path';
import type { Corpus, Link } from '../../../documents/document.ts';
import { plainText } from '../../../documents/extract/blocks.ts';
import { looseKey, nearest } from './naming.ts';
import type { Source } from './source.ts';

/** Its path begins with "/", which is the folder that holds the whole corpus. */
export type Entry = Extract<Source, { path: string }>;

const stemOf = (name: string): string => name.replace(/(?<=[^/])\.[a-z][a-z\d]{0,7}$/i, '');
const same = (name: string): string => name;
const lower = (name: string): string => name.normalize().toLowerCase();

/** From strict to forgiving: what is compared of an entry's names, and of the one that is asked for. */
const LIKENESSES: readonly (readonly [typeof same, typeof same])[] = [
  [same, same],
  [lower, lower],
  [(name) => lower(stemOf(name)), lower],
  [(name) => lower(stemOf(name)), (name) => lower(stemOf(name))],
  [looseKey, looseKey],
  [(name) => looseKey(stemOf(name)), looseKey],
];

function finderOf(entries: readonly Entry[]): (name: string) => readonly Entry[] {
  const namesOf = ({ name, path }: Entry): string[] => [
    ...[name, path],
    ...[...path.matchAll(/\//g)].map(({ index }) => path.slice(index + 1)),
  ];
  const indexes = LIKENESSES.map(([ofEntry, ofAsked]) => {
    const index = new Map<string, Entry[]>();
    for (const entry of entries)
      for (const key of new Set(namesOf(entry).map(ofEntry)))
        if (key && !index.get(key)?.push(entry)) index.set(key, [entry]);
    return (name: string) => index.get(ofAsked(name));
  });
  return (name) => indexes.map((find) => find(name)).find(Boolean) ?? [];
}

function pathsOf({ documents }: Corpus): string[] {
  const all = documents.map(({ file }) => file.split(sep));
  const [first = []] = all;
  let shared = 0;
  while (shared < first.length && all.every((parts) => shared < parts.length - 1 && parts[shared] === first[shared]))
    shared++;
  return all.map((parts) => `/${parts.slice(shared).join('/')}`);
}

function folderOf(path: string, names: Iterable<string>): Entry {
  const links: Link[] = [];
  let text = '';
  for (const name of names) {
    links.push({ start: text.length, text: name, target: encodeURIComponent(name).replace(/%2F$/, '/') });
    text += `${name}\n`;
  }
  return {
    kind: 'folder',
    path,
    name: path === '/' ? path : `${path.slice(1)}/`,
    content: { ...plainText(text), links },
  };
}

function foldersOf(files: readonly Entry[]): Map<string, Entry> {
  const held = new Map([['/', new Set<string>()]]);
  for (const file of files)
    for (let path = file.path; path !== '/'; path = posix.dirname(path)) {
      const [folder, name] = [posix.dirname(path), posix.basename(path) + (path === file.path ? '' : '/')];
      held.set(folder, (held.get(folder) ?? new Set<string>()).add(name));
    }
  return new Map([...held].map(([path, names]) => [path, folderOf(path, names)]));
}

export class Shelf {
  readonly files: readonly Entry[];
  readonly #folders: Map<string, Entry>;
  readonly #findFiles: ReturnType<typeof finderOf>;
  readonly #findFolders: ReturnType<typeof finderOf>;

  constructor(private readonly corpus: Corpus) {
    const paths = pathsOf(corpus);
    this.files = corpus.documents.map((content, document) => {
      return { kind: 'file', name: content.name, path: paths[document] ?? '', document, content };
    });
    this.#folders = foldersOf(this.files);
    this.#findFiles = finderOf(this.files);
    this.#findFolders = finderOf([...this.#folders.values()]);
  }

  folderAt(path: string): Entry {
    return this.#folders.get(path) ?? folderOf(path, []);
  }

  /** All that fit the name equally well. One that begins with "/" is a whole path, and one that ends so is a folder. */
  find(written: string): readonly Entry[] {
    const name = written.replaceAll('\\', '/').replace(/^\.\//, '/');
    if (/^[/.*]$/.test(name)) return [this.folderAt('/')];
    const files = name.endsWith('/') ? [] : this.#findFiles(name);
    return files.length > 0 ? files : this.#findFolders(name.replace(/\/$/, ''));
  }

  /** Why a file of this name gave no text. */
  whyUnread(name: string): string | undefined {
    const isNamed = (base: string): boolean => [base, stemOf(base)].map(lower).includes(lower(name));
    const baseOf = (file: string): string => file.slice(file.lastIndexOf(sep) + 1);
    const unread = this.corpus.unreadFiles.find(({ file }) => isNamed(baseOf(file)));
    return unread?.reason.replaceAll(unread.file, () => baseOf(unread.file));
  }

  nearest(name: string): string[] {
    return nearest(
      name,
      this.files.map((file) => file.name),
    );
  }
}
