// A window on disk: a header, then runs of tokens with their keys and values. Saving again appends only what is new.
import { open, type FileHandle } from 'node:fs/promises';
import { createHash } from 'node:crypto';
import { constants } from 'node:fs';
import { byteSize } from '../ggml/tensor-types.ts';
import { commonPrefixLength, ranges } from '../numbers.ts';
import type { Window } from './window.ts';

const FORMAT = 'whetstone window 1';
const SIGNATURE_BYTES = 32;
/** After the signature, the number of tokens that are surely on the disk. */
const HEADER_BYTES = SIGNATURE_BYTES + 4;
const RUN_TOKENS = 16_384;

const tensorsOf = ({ cache }: Window) => cache.layers.flat().flatMap(({ key, value }) => [key, value]);

function layoutOf(window: Window) {
  const tensors = tensorsOf(window);
  const rowBytes = byteSize(window.cache.type, [tensors[0]?.shape[0] ?? 0]);
  const signature = createHash('sha256')
    .update(`${FORMAT} ${window.cache.type} ${tensors.length} ${rowBytes}`)
    .digest();
  return { tensors, rowBytes, signature, runBytes: (tokens: number) => 4 + tokens * (4 + tensors.length * rowBytes) };
}

async function readAt(file: FileHandle, position: number, bytes: number): Promise<Buffer> {
  const buffer = Buffer.alloc(bytes);
  return buffer.subarray(0, (await file.read(buffer, 0, bytes, position)).bytesRead);
}

/** The whole runs that the file holds, as far as they agree with the text. The last may agree only in part. */
async function runsOf(file: FileHandle, window: Window, text: readonly number[]) {
  const { signature, runBytes } = layoutOf(window);
  const header = await readAt(file, 0, HEADER_BYTES);
  const fits = header.length === HEADER_BYTES && signature.equals(header.subarray(0, SIGNATURE_BYTES));
  const [held, { size }] = [fits ? header.readUInt32LE(SIGNATURE_BYTES) : 0, await file.stat()];
  const runs: { position: number; start: number; length: number; agreed: number }[] = [];
  for (let [position, start] = [HEADER_BYTES, 0]; start < held && position + 4 <= size;) {
    const length = (await readAt(file, position, 4)).readUInt32LE();
    if (length === 0 || length > RUN_TOKENS || position + runBytes(length) > size) break;
    const bytes = await readAt(file, position + 4, 4 * length);
    const tokens = Array.from({ length }, (_, index) => bytes.readInt32LE(4 * index));
    const agreed = commonPrefixLength(tokens, text.slice(start, start + length));
    runs.push({ position, start, length, agreed });
    if (agreed < length) break;
    [position, start] = [position + runBytes(length), start + length];
  }
  return runs;
}

/** Makes the window hold as much of the text as the file does. A file that is missing or damaged holds less. */
export async function restoreWindow(window: Window, path: string, text: readonly number[]): Promise<void> {
  const { tensors, rowBytes } = layoutOf(window);
  window.tokens.length = 0;
  const file = await open(path).catch(() => undefined);
  if (!file) return;
  try {
    for (const { position, start, length, agreed } of await runsOf(file, window, text)) {
      for (const [index, tensor] of tensors.entries()) {
        const from = position + 4 + length * (4 + index * rowBytes);
        if (agreed > 0) tensor.write(await readAt(file, from, agreed * rowBytes), start * rowBytes);
      }
      window.tokens.push(...text.slice(start, start + agreed));
    }
  } finally {
    await file.close();
  }
}

/** A crash at any point leaves a file that holds some beginning of the window. */
export async function saveWindow(window: Window, path: string): Promise<void> {
  const { tensors, rowBytes, signature, runBytes } = layoutOf(window);
  const file = await open(path, constants.O_RDWR | constants.O_CREAT);
  const vouchFor = async (tokens: number): Promise<void> => {
    const header = Buffer.concat([signature], HEADER_BYTES);
    header.writeUInt32LE(tokens, SIGNATURE_BYTES);
    await file.writev([header], 0);
    await file.datasync();
  };
  try {
    const last = (await runsOf(file, window, window.tokens)).findLast(({ length, agreed }) => agreed === length);
    const kept = last ? last.start + last.length : 0;
    let position = last ? last.position + runBytes(last.length) : HEADER_BYTES;
    const append = async (bytes: Buffer): Promise<void> => {
      for (let done = 0; done < bytes.length;) {
        done += (await file.write(bytes, done, bytes.length - done, position + done)).bytesWritten;
      }
      position += bytes.length;
    };
    await vouchFor(kept);
    await file.truncate(position);
    for (const { start, length } of ranges(window.tokens.length - kept, RUN_TOKENS)) {
      const numbers = Int32Array.from([length, ...window.tokens.slice(kept + start, kept + start + length)]);
      await append(Buffer.from(numbers.buffer));
      const rows = Buffer.alloc(length * rowBytes);
      for (const tensor of tensors) {
        tensor.readBytes(rows, (kept + start) * rowBytes);
        await append(rows);
      }
    }
    await file.datasync();
    await vouchFor(window.tokens.length);
  } finally {
    await file.close();
  }
}
