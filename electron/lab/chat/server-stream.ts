// One request to an OpenAI-compatible server, and what can go wrong with it.
import { createParser } from 'eventsource-parser';
import { z } from 'zod';
import { parseJson } from '../json.ts';
import { API_KEY_VARIABLE } from './server-address.ts';

/** The server may well answer if it is asked again. */
export class PassingFault extends Error {
  constructor(
    message: string,
    readonly waitSeconds = 0,
  ) {
    super(message);
  }
}

/** The server will not take this request, and may take others. */
export class RefusedPrompt extends Error {
  constructor(
    url: string,
    readonly reason: string,
  ) {
    super(`The server at ${url} refused the request (${reason}); check the model's name and the prompt's length.`);
  }
}

/** A server may have to load its model, and then read a long prompt. */
const SILENCE_SECONDS = 300;
const MOST_BYTES = 64e6;

const Said = z.object({
  content: z.string().nullish(),
  reasoning_content: z.string().nullish(),
  reasoning: z.string().nullish(),
});
const Chunk = z.object({
  choices: z.array(z.object({ delta: Said.optional(), message: Said.optional(), finish_reason: z.string().nullish() })),
  usage: z.object({ completion_tokens: z.number().optional() }).nullish(),
});
export type Chunk = z.infer<typeof Chunk>;

const Complaint = z.object({
  error: z.union([z.string(), z.object({ message: z.string() }).transform(({ message }) => message)]),
});

const apiKey = (): string | undefined => process.env[API_KEY_VARIABLE]?.trim() || undefined;

/** Servers quote a wrong key back. */
function complaintIn(text: string): string | undefined {
  const [complaint, key] = [Complaint.safeParse(parseJson(text)).data?.error, apiKey()];
  return (key ? complaint?.replaceAll(key, '…') : complaint)?.replace(/\s+/g, ' ').slice(0, 200);
}

function faultOf(url: string, { status, headers }: Response, body: string): Error {
  const reason = complaintIn(body) ?? `status ${status}`;
  if (status === 401 || status === 403)
    return new Error(`The server at ${url} refused access (${reason}); put a valid key in ${API_KEY_VARIABLE}.`);
  if ([400, 413, 422].includes(status)) return new RefusedPrompt(url, reason);
  if (status === 408 || status === 429 || status >= 500) {
    const message = `The server at ${url} failed (${reason}); look at its log, or try again later.`;
    return new PassingFault(message, Number(headers.get('retry-after')) || 0);
  }
  return new Error(
    `The server at ${url} has no such model or route (${reason}); write it as http://host:port/v1#model-name.`,
  );
}

function chunkIn(url: string, text: string): Chunk {
  const chunk = Chunk.safeParse(parseJson(text)).data;
  if (chunk) return chunk;
  const complaint = complaintIn(text);
  if (complaint) throw new PassingFault(`The server at ${url} failed (${complaint}); look at its log.`);
  throw new Error(`What answers at ${url} does not speak OpenAI's protocol; check the address.`);
}

/** The pieces of one completion. A server that does not stream gives one piece. */
export async function* requestChunks(
  url: string,
  body: object,
  signal?: AbortSignal,
  silenceSeconds = SILENCE_SECONDS,
): AsyncGenerator<Chunk> {
  const ending = new AbortController();
  const end = (): void => ending.abort();
  const silence = setTimeout(end, 1000 * silenceSeconds);
  signal?.throwIfAborted();
  signal?.addEventListener('abort', end);
  const lost = (): never => {
    signal?.throwIfAborted();
    const what = ending.signal.aborted ? `said nothing for ${silenceSeconds} s` : 'does not answer';
    throw new PassingFault(`The server at ${url} ${what}; start it, or check the address.`);
  };
  try {
    const key = apiKey();
    const response = await fetch(`${url}/chat/completions`, {
      method: 'POST',
      headers: { 'content-type': 'application/json', ...(key && { authorization: `Bearer ${key}` }) },
      body: JSON.stringify(body),
      // The key and the rows go only where the user said.
      redirect: 'manual',
      signal: ending.signal,
    }).catch(lost);
    const streams = response.ok && response.headers.get('content-type')?.includes('text/event-stream');
    const events: string[] = [];
    const parser = createParser({ onEvent: ({ data }) => events.push(data) });
    const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
    let [whole, size] = ['', 0];
    for (let text; (text = (await reader?.read().catch(lost))?.value) !== undefined;) {
      silence.refresh();
      if ((size += text.length) > MOST_BYTES)
        throw new Error(`The server at ${url} does not stop sending; look at its log.`);
      if (streams) parser.feed(text);
      else whole += text;
      for (const data of events.splice(0)) {
        if (data === '[DONE]') return;
        yield chunkIn(url, data);
      }
    }
    if (!response.ok) throw faultOf(url, response, whole);
    if (!streams) yield chunkIn(url, whole);
  } finally {
    clearTimeout(silence);
    signal?.removeEventListener('abort', end);
    end();
  }
}
