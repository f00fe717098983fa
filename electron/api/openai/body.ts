import type { IncomingMessage } from 'node:http';
import { describeFailure } from '../../lab/errors.ts';
import { HttpError } from './errors.ts';

export const MOST_BYTES = 8e6;
/** Whatever walks a value by recursion would overflow on a much deeper one. */
const DEEPEST = 100;

const tooLarge = (): HttpError =>
  new HttpError(413, 'request_too_large', `The request is over ${MOST_BYTES / 1e6} MB; send less in one request.`);

/** What comes after the limit is still taken off the wire, or the client could not read the refusal. */
function readBytes(request: IncomingMessage): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    if (Number(request.headers['content-length']) > MOST_BYTES) throw tooLarge();
    const chunks: Buffer[] = [];
    let size = 0;
    request.on('data', (chunk: Buffer) => {
      size += chunk.length;
      if (size <= MOST_BYTES) chunks.push(chunk);
      else if (chunks.splice(0).length > 0) reject(tooLarge());
    });
    request.on('end', () => resolve(Buffer.concat(chunks))).on('error', reject);
  });
}

function isTooDeep(value: unknown, depth = 0): boolean {
  if (value === null || typeof value !== 'object') return false;
  return depth >= DEEPEST || Object.values(value).some((inner) => isTooDeep(inner, depth + 1));
}

export async function readJsonBody(request: IncomingMessage): Promise<unknown> {
  const bytes = await readBytes(request);
  try {
    const body: unknown = JSON.parse(new TextDecoder('utf-8', { fatal: true }).decode(bytes));
    if (isTooDeep(body)) throw new Error(`it is nested over ${DEEPEST} deep`);
    return body;
  } catch (error) {
    const message = `The body cannot be read as JSON (${describeFailure(error)}); send one JSON object in UTF-8.`;
    throw new HttpError(400, 'invalid_json', message);
  }
}
