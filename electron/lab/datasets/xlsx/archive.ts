// A workbook is a zip archive of XML parts. Each is unpacked and parsed as a stream.
import { crc32 } from 'node:zlib';
import { SaxesParser } from 'saxes';
import yauzl from 'yauzl';
import { errorCode } from '../../errors.ts';
import { formatBytes } from '../../wording.ts';
import { MAX_NESTING, MAX_ROW_BYTES } from '../raw-rows.ts';

const MAX_PARTS = 10_000;

export type Attributes = Readonly<Partial<Record<string, string>>>;

/** Names come without their namespace's prefix, which writers choose freely. */
export interface XmlHandlers {
  open?(name: string, attributes: Attributes): void;
  text?(text: string): void;
  close?(name: string): void;
}

const localName = (name: string): string => name.slice(name.indexOf(':') + 1);

export class WorkbookError extends Error {}

export const damaged = (file: string): Error =>
  new WorkbookError(`${file} is damaged or incomplete; open it in Excel and save it again.`);

/** The libraries' own words for a broken file mean nothing to its owner. */
const explained = (file: string, error: unknown): unknown =>
  error instanceof WorkbookError || /^E[A-Z]+$/.test(errorCode(error) ?? '') ? error : damaged(file);

export class Archive implements Disposable {
  private constructor(
    readonly file: string,
    private readonly zip: yauzl.ZipFile,
    private readonly entries: ReadonlyMap<string, yauzl.Entry>,
  ) {}

  static async open(file: string): Promise<Archive> {
    let zip: yauzl.ZipFile | undefined;
    try {
      zip = await yauzl.openPromise(file, { autoClose: false });
      if (zip.entryCount > MAX_PARTS)
        throw new WorkbookError(`${file} is a zip archive, not a workbook; unpack it first.`);
      const entries = new Map<string, yauzl.Entry>();
      for await (const entry of zip.eachEntry()) entries.set(entry.fileName.toLowerCase(), entry);
      return new Archive(file, zip, entries);
    } catch (error) {
      zip?.close();
      throw explained(file, error);
    }
  }

  has(part: string): boolean {
    return this.entries.has(part.toLowerCase());
  }

  /** Goes by the size that the archive states; yauzl fails a part that unpacks to more. */
  checkSize(part: string, limit: number, what: string): void {
    if ((this.entries.get(part.toLowerCase())?.uncompressedSize ?? 0) <= limit) return;
    throw new WorkbookError(`${this.file} unpacks to over ${formatBytes(limit)} of ${what}; save the sheet as CSV.`);
  }

  async *text(part: string): AsyncGenerator<string> {
    const entry = this.entries.get(part.toLowerCase());
    if (!entry) throw damaged(this.file);
    if (entry.isEncrypted())
      throw new WorkbookError(`${this.file} is protected by a password; save a copy without one.`);
    const decoder = new TextDecoder();
    let checksum = 0;
    try {
      for await (const bytes of (await this.zip.openReadStreamPromise(entry)) as AsyncIterable<Buffer>) {
        checksum = crc32(bytes, checksum);
        yield decoder.decode(bytes, { stream: true });
      }
    } catch (error) {
      throw explained(this.file, error);
    }
    if (checksum !== entry.crc32) throw damaged(this.file);
  }

  /** Pauses after each piece, so that the caller can take what its handlers have gathered. */
  async *parse(part: string, handlers: XmlHandlers): AsyncGenerator<void> {
    const parser = new SaxesParser({ xmlns: false, position: false } as const);
    let [depth, sinceTag] = [0, 0];
    parser.on('opentag', ({ name, attributes }) => {
      if (++depth > MAX_NESTING) throw damaged(this.file);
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
        if ((sinceTag += piece.length) > MAX_ROW_BYTES)
          throw new WorkbookError(`${this.file} has a cell of over ${formatBytes(MAX_ROW_BYTES)}; shorten it.`);
        parser.write(piece);
        yield;
      }
      parser.close();
    } catch (error) {
      throw explained(this.file, error);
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
