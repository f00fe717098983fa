// Workbooks, Word documents and e-books are zip archives of XML parts. Each is unpacked and parsed as a stream.
import path from 'node:path';
import { crc32 } from 'node:zlib';
import { SaxesParser } from 'saxes';
import yauzl from 'yauzl';
import { errorCode } from './errors.ts';
import { formatBytes } from './wording.ts';

const MAX_PARTS = 10_000;
const MAX_XML_DEPTH = 256;
const MAX_TEXT_BETWEEN_TAGS = 16e6;
/** Of a part that only says where the others are, or how they look. */
export const MAX_SMALL_PART_BYTES = 50e6;

/** How messages speak of what the archive should be. */
export interface ArchiveKind {
  readonly noun: string;
  /** What holds one run of its text. */
  readonly unit: string;
  readonly ifDamaged: string;
  readonly ifTooLarge: string;
}

export type Attributes = Readonly<Partial<Record<string, string>>>;

/** Names come without their namespace's prefix, which writers choose freely. */
export interface XmlHandlers {
  open?(name: string, attributes: Attributes): void;
  text?(text: string): void;
  close?(name: string): void;
}

export const localName = (name: string): string => name.slice(name.indexOf(':') + 1);

export class ArchiveError extends Error {}

const damaged = (file: string, { ifDamaged }: ArchiveKind): Error =>
  new ArchiveError(`${file} is damaged or incomplete; ${ifDamaged}.`);

/** The libraries' own words for a broken file mean nothing to its owner. */
const isExplained = (error: unknown): boolean =>
  error instanceof ArchiveError || /^E[A-Z]+$/.test(errorCode(error) ?? '');

export class Archive implements Disposable {
  private constructor(
    readonly file: string,
    private readonly kind: ArchiveKind,
    private readonly zip: yauzl.ZipFile,
    private readonly entries: ReadonlyMap<string, yauzl.Entry>,
  ) {}

  static async open(file: string, kind: ArchiveKind): Promise<Archive> {
    let zip: yauzl.ZipFile | undefined;
    try {
      zip = await yauzl.openPromise(file, { autoClose: false });
      if (zip.entryCount > MAX_PARTS)
        throw new ArchiveError(`${file} is a zip archive, not ${kind.noun}; unpack it first.`);
      const entries = new Map<string, yauzl.Entry>();
      for await (const entry of zip.eachEntry()) entries.set(entry.fileName.toLowerCase(), entry);
      return new Archive(file, kind, zip, entries);
    } catch (error) {
      zip?.close();
      throw isExplained(error) ? error : damaged(file, kind);
    }
  }

  damaged(): Error {
    return damaged(this.file, this.kind);
  }

  has(part: string): boolean {
    return this.entries.has(part.toLowerCase());
  }

  /** Goes by the sizes that the archive states; yauzl fails a part that unpacks to more. */
  checkSize(parts: string | readonly string[], limit: number, what: string): void {
    const sizes = [parts].flat().map((part) => this.entries.get(part.toLowerCase())?.uncompressedSize ?? 0);
    if (sizes.reduce((a, b) => a + b, 0) <= limit) return;
    throw new ArchiveError(`${this.file} unpacks to over ${formatBytes(limit)} of ${what}; ${this.kind.ifTooLarge}.`);
  }

  async *bytes(part: string): AsyncGenerator<Buffer> {
    const entry = this.entries.get(part.toLowerCase());
    if (!entry) throw this.damaged();
    if (entry.isEncrypted())
      throw new ArchiveError(`${this.file} is protected by a password; save a copy without one.`);
    let checksum = 0;
    try {
      for await (const bytes of (await this.zip.openReadStreamPromise(entry)) as AsyncIterable<Buffer>) {
        checksum = crc32(bytes, checksum);
        yield bytes;
      }
    } catch (error) {
      throw isExplained(error) ? error : this.damaged();
    }
    if (checksum !== entry.crc32) throw this.damaged();
  }

  async *text(part: string): AsyncGenerator<string> {
    const decoder = new TextDecoder();
    for await (const bytes of this.bytes(part)) yield decoder.decode(bytes, { stream: true });
  }

  /** Pauses after each piece, so that the caller can take what its handlers have gathered. */
  async *parse(part: string, handlers: XmlHandlers): AsyncGenerator<void> {
    const parser = new SaxesParser({ xmlns: false, position: false } as const);
    let [depth, sinceTag] = [0, 0];
    parser.on('opentag', ({ name, attributes }) => {
      if (++depth > MAX_XML_DEPTH) throw this.damaged();
      handlers.open?.(localName(name), attributes);
    });
    parser.on('closetag', ({ name }) => {
      depth--;
      sinceTag = 0;
      handlers.close?.(localName(name));
    });
    for (const event of ['text', 'cdata'] as const) parser.on(event, (text) => handlers.text?.(text));
    try {
      for await (const piece of this.text(part)) {
        if ((sinceTag += piece.length) > MAX_TEXT_BETWEEN_TAGS)
          throw new ArchiveError(
            `${this.file} has ${this.kind.unit} of over ${formatBytes(MAX_TEXT_BETWEEN_TAGS)}; shorten it.`,
          );
        parser.write(piece);
        yield;
      }
      parser.close();
    } catch (error) {
      throw isExplained(error) ? error : this.damaged();
    }
  }

  async read(part: string, handlers: XmlHandlers): Promise<void> {
    const parsing = this.parse(part, handlers);
    while (!(await parsing.next()).done);
  }

  [Symbol.dispose](): void {
    this.zip.close();
  }
}

/** The parts of an Office file that a part refers to. The empty name stands for the archive itself. */
export async function relationsOf(archive: Archive, part: string) {
  const folder = path.posix.dirname(part);
  const list = path.posix.join(folder, '_rels', `${path.posix.basename(part)}.rels`);
  const relations: { id?: string; kind: string; part: string }[] = [];
  if (!archive.has(list)) return relations;
  archive.checkSize(list, MAX_SMALL_PART_BYTES, 'links');
  await archive.read(list, {
    open(name, { Id: id, Type: type = '', Target: target = '' }) {
      if (name !== 'Relationship') return;
      const from = target.startsWith('/') ? '.' : folder;
      relations.push({ id, kind: path.posix.basename(type), part: path.posix.join(from, target) });
    },
  });
  return relations;
}
