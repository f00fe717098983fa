// One request to one OpenAI-compatible server.
import { createParser } from 'eventsource-parser';
import { z } from 'zod';
import { parseJson } from '../json.ts';
import type { Address } from './server-address.ts';
import { CallPiece } from './server-calls.ts';
import { faultOfCertificate, faultOfPiece, faultOfResponse, ServerFault } from './server-faults.ts';
import { keyFor } from './server-keys.ts';

/** A server may have to load its model, and then read a long prompt. */
const SILENCE_SECONDS = 300;
const MOST_BYTES = 64e6;

const Said = z.object({
  content: z.string().nullish(),
  /** llama-server's name for it, and the one that vLLM had before `reasoning`. */
  reasoning_content: z.string().nullish(),
  reasoning: z.string().nullish(),
  tool_calls: z.array(CallPiece).nullish(),
});
const Chunk = z.object({
  choices: z.array(z.object({ delta: Said.optional(), message: Said.optional(), finish_reason: z.string().nullish() })),
  usage: z.object({ completion_tokens: z.number().nullish() }).nullish(),
});
export type Chunk = z.infer<typeof Chunk>;

function chunkIn(url: string, text: string): Chunk {
  const chunk = Chunk.safeParse(parseJson(text)).data;
  if (!chunk) throw faultOfPiece(url, text);
  return chunk;
}

/** The pieces of one completion. A server that does not stream gives one piece. */
export async function* requestChunks(
  { url, timeout: ownTimeout }: Address,
  body: object,
  signal?: AbortSignal,
): AsyncGenerator<Chunk> {
  signal?.throwIfAborted();
  const [key, timeout] = [keyFor(url), ownTimeout ?? SILENCE_SECONDS];
  const ending = new AbortController();
  const end = (): void => ending.abort();
  const silence = setTimeout(end, 1000 * timeout);
  signal?.addEventListener('abort', end);
  const lost =
    (what: string, remedy: string) =>
    (error: unknown): never => {
      signal?.throwIfAborted();
      if (ending.signal.aborted)
        throw new ServerFault('silent', url, `said nothing for ${timeout} s`, 'look at its log');
      throw faultOfCertificate(url, error) ?? new ServerFault('failed', url, what, remedy);
    };
  try {
    const response = await fetch(`${url}/chat/completions`, {
      method: 'POST',
      headers: { 'content-type': 'application/json', ...(key && { authorization: `Bearer ${key}` }) },
      body: JSON.stringify(body),
      // The key and the rows go only where the user said.
      redirect: 'manual',
      signal: ending.signal,
    }).catch(lost('does not answer', 'start it, or check the address'));
    const streams = response.ok && response.headers.get('content-type')?.includes('text/event-stream');
    const events: string[] = [];
    const parser = createParser({ onEvent: ({ data }) => events.push(data) });
    const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
    let [whole, size] = ['', 0];
    for (
      let text;
      (text = (await reader?.read().catch(lost('broke off its reply', 'look at its log')))?.value) !== undefined;
    ) {
      if ((size += text.length) > MOST_BYTES)
        throw new ServerFault('lasting', url, 'does not stop sending', 'look at its log');
      if (streams) parser.feed(text);
      else whole += text;
      // Comments that keep the line open let a long prompt be read, but do not stretch a timeout that the user set.
      if (ownTimeout === undefined || events.length > 0 || (!streams && text.trim())) silence.refresh();
      for (const data of events.splice(0)) {
        if (data === '[DONE]') return;
        yield chunkIn(url, data);
      }
    }
    if (!response.ok) throw faultOfResponse(url, response, whole);
    if (!streams) yield chunkIn(url, whole);
  } finally {
    clearTimeout(silence);
    signal?.removeEventListener('abort', end);
    end();
  }
}
