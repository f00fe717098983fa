// What can go wrong with a request to a server, sorted by what is to be done about it.
import { z } from 'zod';
import { describeFailure, isAbort, UsageError } from '../errors.ts';
import { parseJson } from '../json.ts';
import { ADDRESS_FORM } from './server-address.ts';
import { howToGiveKey, keyFor } from './server-keys.ts';

/** The fault is the server's, so another may take the request. */
export class ServerFault extends Error {
  constructor(
    /** A `lasting` one, such as a wrong key, does not go away by waiting. */
    readonly kind: 'busy' | 'failed' | 'silent' | 'lasting',
    url: string,
    readonly what: string,
    remedy: string,
    /** The rest that it asked for. */
    readonly waitSeconds = 0,
  ) {
    super(`The server at ${url} ${what}; ${remedy}.`);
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

  get isTooLong(): boolean {
    return /context|too long|too large|length/i.test(this.reason);
  }
}

const Detail = z.object({ message: z.string(), code: z.number().optional().catch(undefined) });
const Words = z.string().transform((message): z.infer<typeof Detail> => ({ message }));
/** OpenAI's shape, that of older vLLMs, and that of the framework under them. */
const Complaint = z.union([
  z.object({ error: z.union([Detail, Words]) }).transform(({ error }) => error),
  Detail,
  z.object({ detail: Words }).transform(({ detail }) => detail),
]);

/** Servers quote a wrong key back. */
function complaintIn(url: string, text: string): z.infer<typeof Detail> | undefined {
  const [complaint, key] = [Complaint.safeParse(parseJson(text)).data, keyFor(url)];
  if (!complaint) return undefined;
  const message = key ? complaint.message.replaceAll(key, '…') : complaint.message;
  return { ...complaint, message: message.replace(/\s+/g, ' ').slice(0, 200) };
}

/** HTTP's oldest form of a date names no zone, and means GMT. */
const timeOf = (date: string | null): number =>
  date && /^[a-z]{3}.*\d:\d\d:\d\d/i.test(date) ? Date.parse(date.endsWith('GMT') ? date : `${date} GMT`) : NaN;

/** A date counts from the server's own clock, where it tells that. */
export function retryAfterSeconds(headers: Headers, now = Date.now()): number | undefined {
  const value = headers.get('retry-after');
  if (value && /^\d+(?:\.\d+)?$/.test(value)) return Number(value);
  const milliseconds = timeOf(value) - (timeOf(headers.get('date')) || now);
  return Number.isNaN(milliseconds) ? undefined : Math.max(0, milliseconds / 1000);
}

const REFUSALS = [400, 413, 422];

export function faultOfResponse(url: string, { status, headers }: Response, body: string): Error {
  const [reason, wait] = [complaintIn(url, body)?.message ?? `status ${status}`, retryAfterSeconds(headers)];
  if (status === 401 || status === 403)
    return new ServerFault('lasting', url, `refused access (${reason})`, howToGiveKey(url));
  if (REFUSALS.includes(status)) return new RefusedPrompt(url, reason);
  if (status === 429 || (status === 503 && wait !== undefined)) {
    const rest = wait ? ` and asks for a rest of ${Math.ceil(wait)} s` : '';
    return new ServerFault('busy', url, `is busy (${reason})${rest}`, 'try again later, or with a lower ?limit=', wait);
  }
  if (status === 408 || status >= 500)
    return new ServerFault('failed', url, `failed (${reason})`, 'look at its log, or try again later', wait);
  if (status < 400)
    return new ServerFault('lasting', url, `redirects (${reason})`, 'give the address that it leads to');
  if (status === 404 || status === 405)
    return new ServerFault('lasting', url, `has no such model or route (${reason})`, `write it as ${ADDRESS_FORM}`);
  return new ServerFault('lasting', url, `takes no requests (${reason})`, 'look at its log, or at your account there');
}

const TlsFailure = z.object({ cause: z.object({ code: z.string().regex(/CERT|SIGNATURE|SSL|TLS/) }) });

export function faultOfCertificate(url: string, error: unknown): ServerFault | undefined {
  const code = TlsFailure.safeParse(error).data?.cause.code;
  if (code === undefined) return undefined;
  const remedy = 'name its certificate in NODE_EXTRA_CA_CERTS, or use http:// if it has none';
  return new ServerFault('lasting', url, `gives no trusted connection (${code})`, remedy);
}

/** Of text that should have been a piece of a reply. Once a stream has begun, an error's status is inside it. */
export function faultOfPiece(url: string, text: string): Error {
  const complaint = complaintIn(url, text);
  if (!complaint) return new ServerFault('lasting', url, "does not speak OpenAI's protocol", 'check the address');
  if (REFUSALS.includes(complaint.code ?? 0)) return new RefusedPrompt(url, complaint.message);
  return new ServerFault('failed', url, `failed (${complaint.message})`, 'look at its log');
}

/** For the end of a job that can be taken up again. A wrong request and a stop stay what they are. */
export const sayingWhatIsKept = (error: unknown, sentence: string): unknown =>
  error instanceof UsageError || isAbort(error)
    ? error
    : new Error(`${describeFailure(error)} ${sentence}`, { cause: error });
