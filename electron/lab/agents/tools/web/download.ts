// One GET of an address that a model or a web page chose, and so must not lead into the user's own network.
import { once } from 'node:events';
import { request, type IncomingMessage } from 'node:http';
import { isIP, type Socket } from 'node:net';
import { addAbortSignal } from 'node:stream';
import { connect as secure } from 'node:tls';
import { promisify } from 'node:util';
import { brotliDecompress, gunzip, inflate } from 'node:zlib';
import { errorCode } from '../../../errors.ts';
import { VERSION } from '../../../installation.ts';
import { either } from '../../../jobs/signals.ts';
import { formatBytes } from '../../../wording.ts';
import { isPublicAddress } from './addresses.ts';
import type { Network } from './network.ts';

export const WEB_LIMITS = { bytes: 5e6, seconds: 20, redirects: 5 };

export interface Web {
  /** The user's SearXNG. Its host and port are the only private ones within reach. */
  readonly address: string;
  readonly network: Network;
  readonly limits?: typeof WEB_LIMITS;
}

export interface Download {
  /** After any redirects. */
  readonly url: URL;
  readonly status: number;
  readonly contentType: string;
  /** Empty unless the status is one of success. */
  readonly body: Buffer;
}

/** What went wrong, as the end of a sentence that begins with the address. */
export class WebError extends Error {}

const REDIRECTS = new Set([301, 302, 303, 307, 308]);
const UNPACKERS = new Map([
  ['gzip', promisify(gunzip)],
  ['x-gzip', promisify(gunzip)],
  ['deflate', promisify(inflate)],
  ['br', promisify(brotliDecompress)],
]);

const hostOf = ({ hostname }: URL): string => hostname.replace(/^\[|\]$/g, '');
const portOf = ({ port, protocol }: URL): number => Number(port || (protocol === 'https:' ? 443 : 80));

/** The URL parser has by now turned every spelling of an IP address, such as 0x7f.1, into the usual one. */
async function checkedAddresses(url: URL, { address, network }: Web): Promise<readonly string[]> {
  if (url.protocol !== 'http:' && url.protocol !== 'https:') throw new WebError('leads to no http or https address');
  if (url.username || url.password) throw new WebError('holds a user name or password, which is not sent');
  const [host, own] = [hostOf(url), new URL(address)];
  const addresses = isIP(host) ? [host] : await network.lookUp(host).catch(() => []);
  if (addresses.length === 0) throw new WebError('names a host that was not found');
  const isOwn = host === hostOf(own) && portOf(url) === portOf(own);
  if (!isOwn && !addresses.every(isPublicAddress)) throw new WebError('leads to a private address, which is not read');
  return addresses;
}

async function respond(url: URL, plain: Socket, signal: AbortSignal): Promise<IncomingMessage> {
  await once(plain, 'connect');
  const host = hostOf(url);
  const socket =
    url.protocol === 'https:' ? secure({ socket: plain, host, servername: isIP(host) ? undefined : host }) : plain;
  const headers = {
    host: url.host,
    accept: 'text/html, application/xhtml+xml, application/json, text/*;q=0.8',
    'accept-encoding': 'gzip, deflate, br',
    'user-agent': `Whetstone/${VERSION}`,
  };
  return new Promise((resolve, reject) => {
    request({ createConnection: () => socket, path: url.pathname + url.search, headers, signal }, resolve)
      .on('error', reject)
      .on('close', () => reject(new WebError('gave no answer')))
      .end();
  });
}

async function bodyOf(response: IncomingMessage, mostBytes: number): Promise<Buffer> {
  const tooLarge = new WebError(`is larger than ${formatBytes(mostBytes)}`);
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of response as AsyncIterable<Buffer>) {
    if ((bytes += chunk.length) > mostBytes) throw tooLarge;
    chunks.push(chunk);
  }
  const unpack = UNPACKERS.get(response.headers['content-encoding']?.toLowerCase() ?? '');
  if (!unpack) return Buffer.concat(chunks);
  return unpack(Buffer.concat(chunks), { maxOutputLength: mostBytes }).catch((error: unknown) => {
    throw errorCode(error) === 'ERR_BUFFER_TOO_LARGE' ? tooLarge : new WebError('sent a damaged page');
  });
}

async function follow(url: URL, web: Web, signal: AbortSignal): Promise<Download> {
  const { bytes, redirects } = web.limits ?? WEB_LIMITS;
  for (let hops = 0; hops <= redirects; hops++) {
    const addresses = await checkedAddresses(url, web);
    signal.throwIfAborted();
    const socket = addAbortSignal(signal, web.network.connect(addresses, portOf(url)));
    // Whatever is waiting on the socket hears of its failure too.
    socket.on('error', () => undefined);
    try {
      const response = await respond(url, socket, signal);
      const { statusCode: status = 0, headers } = response;
      if (!REDIRECTS.has(status) || !headers.location) {
        const body = status < 300 ? await bodyOf(response, bytes) : Buffer.alloc(0);
        return { url, status, contentType: headers['content-type'] ?? '', body };
      }
      if (!URL.canParse(headers.location, url.href)) throw new WebError('redirects to no address');
      url = new URL(headers.location, url);
    } finally {
      socket.destroy();
    }
  }
  throw new WebError(`redirects more than ${redirects} times`);
}

function asWebError(error: unknown): WebError {
  if (error instanceof WebError) return error;
  const code = errorCode(error) ?? 'no reason given';
  const what = /CERT|SIGNATURE/.test(code) ? 'has a certificate that is not trusted' : 'could not be reached';
  return new WebError(`${what} (${code})`, { cause: error });
}

export async function download(url: URL, web: Web, signal?: AbortSignal): Promise<Download> {
  signal?.throwIfAborted();
  const { seconds } = web.limits ?? WEB_LIMITS;
  const late = new AbortController();
  const timer = setTimeout(() => late.abort(), 1000 * seconds);
  const stop = either(late.signal, signal);
  try {
    // A look-up cannot be stopped, only left behind.
    const stopped = once(stop, 'abort').then(() => Promise.reject(new WebError('was not waited for')));
    return await Promise.race([follow(url, web, stop), stopped]);
  } catch (error) {
    signal?.throwIfAborted();
    throw late.signal.aborted ? new WebError(`took longer than ${seconds} seconds`) : asWebError(error);
  } finally {
    clearTimeout(timer);
    late.abort();
  }
}
