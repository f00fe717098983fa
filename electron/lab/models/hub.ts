import { z } from 'zod';
import { alarmAfter, either } from '../jobs/signals.ts';
import { CATALOGUE, catalogueEntry, embeddingEntry } from './catalogue.ts';

export interface HubFile {
  readonly repository: string;
  readonly path: string;
  readonly size: number;
  /** SHA-256 for a large file, and git's SHA-1 for a small one. */
  readonly hash: string;
}

const LISTING_SECONDS = 60;

const Listed = z.object({
  path: z.string(),
  size: z.number().int().nonnegative(),
  oid: z
    .string()
    .regex(/^[0-9a-f]{40}$/)
    .optional(),
  lfs: z.object({ oid: z.string().regex(/^[0-9a-f]{64}$/) }).nullish(),
});

export const isRepositoryName = (text: string): boolean => /^\w[\w.-]*\/\w[\w.-]*$/.test(text);

const endpoint = (): string => (process.env.HF_ENDPOINT || 'https://huggingface.co').replace(/\/+$/, '');

/** Asks the Hub, as the user. `fetch` drops the token on a redirect to another host. */
export function hubFetch(url: string | URL | Request, init: RequestInit): Promise<Response> {
  const headers = new Headers(init.headers);
  if (process.env.HF_TOKEN) headers.set('authorization', `Bearer ${process.env.HF_TOKEN}`);
  return fetch(url, { ...init, headers });
}

export const fileUrl = (file: HubFile): string =>
  `${endpoint()}/${file.repository}/resolve/main/${file.path.split('/').map(encodeURIComponent).join('/')}`;

export function refusal(repository: string, status: number): Error {
  if (status === 429 || status >= 500)
    return new Error(`The Hub is not serving now (status ${status}); try again later.`);
  const [title, fallback] = embeddingEntry(repository)
    ? ['MiniLM', CATALOGUE.embedding.at(-1)?.name ?? '']
    : ['SmolLM2', CATALOGUE.fallback];
  const isFallback = repository === (embeddingEntry(fallback)?.repository ?? catalogueEntry(fallback)?.weights);
  const offer = isFallback ? '' : `, or use ${title} instead ("whetstone models pull ${fallback}")`;
  return new Error(
    `The Hub refused ${repository} (status ${status}); check the name, set HF_TOKEN if it is private or gated${offer}.`,
  );
}

export const unreachable = (): Error =>
  new Error(`${endpoint()} cannot be reached; check the network and try again, or import a model from disk.`);

export async function listRepository(repository: string, signal: AbortSignal): Promise<HubFile[]> {
  // Loaded here, so that other commands start sooner.
  const { HubApiError, listFiles } = await import('@huggingface/hub');
  const entries: unknown[] = [];
  try {
    const request: typeof fetch = (url, init) =>
      hubFetch(url, { ...init, signal: either(signal, alarmAfter(LISTING_SECONDS)) });
    for await (const entry of listFiles({ repo: repository, recursive: true, hubUrl: endpoint(), fetch: request })) {
      if (entry.type === 'file') entries.push(entry);
    }
  } catch (error) {
    signal.throwIfAborted();
    throw error instanceof HubApiError ? refusal(repository, error.statusCode) : unreachable();
  }
  return entries.flatMap((entry) => {
    const file = Listed.safeParse(entry).data;
    const hash = file?.lfs?.oid ?? file?.oid;
    return file && hash ? [{ repository, path: file.path, size: file.size, hash }] : [];
  });
}
