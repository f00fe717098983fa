// Installs a model through Ollama's HTTP API, which needs neither its command nor a look into its folders.
import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { isIPv6 } from 'node:net';
import path from 'node:path';
import { Readable } from 'node:stream';
import { z } from 'zod';
import { UsageError } from '../../errors.ts';
import { progressReporter, type JobContext } from '../../jobs/events.ts';
import { alarmAfter, either } from '../../jobs/signals.ts';
import { quoted } from '../../wording.ts';
import { OLLAMA_WEIGHTS, type OllamaSettings } from './modelfile.ts';

const DEFAULT_PORT = 11434;
/** Where a server listens on every interface, a client must still name one. */
const LOOPBACKS: Readonly<Record<string, string>> = { '0.0.0.0': '127.0.0.1', '[::]': '[::1]' };
// source: isValidPart in Ollama's types/model/name.go
const NAME = /^(\w[\w-]{0,79}\/)?\w[\w.-]{0,79}(:\w[\w.-]{0,79})?$/;
const LISTING_SECONDS = 10;

const Listing = z.object({ models: z.array(z.object({ name: z.string() })) });
const Outcome = z.object({ status: z.unknown().optional(), error: z.string().optional() });

// source: Host in Ollama's envconfig/config.go
export function ollamaAddress(setting = process.env.OLLAMA_HOST ?? ''): string {
  const [, scheme, place = '', rest = ''] =
    /^(?:(\w+):\/\/)?([^/]*)(.*)$/s.exec(setting.replace(/^[\s"']+|[\s"']+$/g, '')) ?? [];
  const host = isIPv6(place) ? `[${place}]` : place.replace(/^(?=:|$)/, '127.0.0.1');
  const port = scheme || /:\d+$/.test(host) ? '' : `:${DEFAULT_PORT}`;
  const address = `${scheme ?? 'http'}://${host}${port}${rest}`;
  if (!/^https?:/.test(address) || !URL.canParse(address)) {
    throw new Error(`OLLAMA_HOST is ${quoted(setting)}, which is no address; set it to HOST:PORT, or unset it.`);
  }
  const url = new URL(address);
  url.hostname = LOOPBACKS[url.hostname] ?? url.hostname;
  return url.href.replace(/\/$/, '');
}

/** The nearest name that Ollama takes. */
export const ollamaName = (wish: string): string =>
  wish
    .toLowerCase()
    .replace(/[^\w.-]+/g, '-')
    .replace(/^\W+/, '')
    .slice(0, 80) || 'model';

export function checkOllamaName(name: string): string {
  if (NAME.test(name)) return name;
  throw new UsageError(
    `Ollama cannot name a model ${quoted(name)}; use up to 80 letters, digits, "-", "_" and ".", as in tickets or tickets:v2.`,
  );
}

async function call(address: string, route: string, request: RequestInit, { signal }: JobContext): Promise<Response> {
  // To be able to follow a redirect, fetch would keep the whole upload in memory.
  return fetch(`${address}/api/${route}`, { signal, ...request, redirect: 'error' }).catch(() => {
    signal.throwIfAborted();
    throw new Error(
      `Ollama does not answer at ${address}; start it (or set OLLAMA_HOST to where it runs) and try again.`,
    );
  });
}

async function expectSuccess(response: Response): Promise<void> {
  const outcome = Outcome.safeParse(await response.json().catch(() => undefined)).data;
  if (response.ok && !outcome?.error) return;
  const reason = outcome?.error?.slice(0, 200) ?? `status ${response.status}`;
  throw new Error(
    `Ollama refused the model (${reason}); update Ollama, or free some space on its disk, and try again.`,
  );
}

/** Fails unless Ollama runs and has no model of this name, which creating one would replace. */
export async function expectRoomInOllama(address: string, name: string, context: JobContext): Promise<void> {
  const response = await call(
    address,
    'tags',
    { signal: either(context.signal, alarmAfter(LISTING_SECONDS)) },
    context,
  );
  const listing = Listing.safeParse(await response.json().catch(() => undefined)).data;
  if (!listing) throw new Error(`What answers at ${address} is not Ollama; set OLLAMA_HOST to where it runs.`);
  const full = (text: string): string =>
    (text.includes(':') ? text : `${text}:latest`).toLowerCase().replace(/^library\//, '');
  if (listing.models.some((model) => full(model.name) === full(name))) {
    throw new Error(
      `Ollama has a model named ${name} already; choose another name, or remove it with "ollama rm ${name}".`,
    );
  }
}

export async function installInOllama(
  address: string,
  { name, folder, settings }: { name: string; folder: string; settings: OllamaSettings },
  context: JobContext,
): Promise<void> {
  const file = path.join(folder, OLLAMA_WEIGHTS);
  const { size } = await stat(file);
  async function* pieces(label: string): AsyncGenerator<Uint8Array> {
    const progress = progressReporter(context, label, size, 'bytes');
    const stream = createReadStream(file, { signal: context.signal, highWaterMark: 2 ** 20 });
    for await (const piece of stream) {
      progress(stream.bytesRead);
      yield piece as Buffer;
    }
  }
  const hash = createHash('sha256');
  for await (const piece of pieces('Preparing for Ollama')) hash.update(piece);
  const digest = `sha256:${hash.digest('hex')}`;
  if (!(await call(address, `blobs/${digest}`, { method: 'HEAD' }, context)).ok) {
    const body = Readable.toWeb(Readable.from(pieces('Sending to Ollama'))) as ReadableStream<Uint8Array>;
    const upload = { method: 'POST', body, duplex: 'half' } as const;
    await expectSuccess(await call(address, `blobs/${digest}`, upload, context));
  }
  await expectRoomInOllama(address, name, context);
  context.report({ kind: 'progress', label: 'Installing in Ollama' });
  const body = JSON.stringify({ model: name, files: { [OLLAMA_WEIGHTS]: digest }, ...settings, stream: false });
  await expectSuccess(await call(address, 'create', { method: 'POST', body }, context));
}
