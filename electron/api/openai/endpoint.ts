import type { IncomingMessage, ServerResponse } from 'node:http';
import type { ModelHost } from '../../lab/serving/model-host.ts';
import { bears, isAddressedToLoopback, isFromOwnPage } from '../listener.ts';
import { HttpError, toHttpError } from './errors.ts';
import { Exchange } from './exchange.ts';
import type { RequestLog } from './request-log.ts';
import { handlerFor } from './routes.ts';

/** Who may call. */
export interface Access {
  readonly keys: readonly string[];
  readonly origins: readonly string[];
  /** Other machines know this one by names that it cannot list. */
  readonly anyHost: boolean;
}

/** A browser asks before it lets a page send a key. True if that was all that this request did. */
function admit(request: IncomingMessage, response: ServerResponse, { keys, origins, anyHost }: Access): boolean {
  const { origin = '', 'access-control-request-headers': headers = '' } = request.headers;
  if (!anyHost && !isAddressedToLoopback(request))
    throw new HttpError(403, 'forbidden', 'This server answers only at 127.0.0.1 and localhost; use one of those.');
  if (origins.includes(origin)) {
    response.setHeader('access-control-allow-origin', origin).setHeader('vary', 'origin');
    response.setHeader('access-control-expose-headers', 'retry-after');
    if (request.method === 'OPTIONS') {
      response.writeHead(204, { 'access-control-allow-headers': headers, 'access-control-max-age': '600' }).end();
      return true;
    }
  } else if (!isFromOwnPage(request))
    throw new HttpError(
      403,
      'forbidden',
      `Pages at ${origin.slice(0, 200)} may not call this server; allow that origin.`,
    );
  if (keys.some((key) => bears(request, key))) return false;
  const message = 'The API key is missing or wrong; send the one that Whetstone shows as "Authorization: Bearer KEY".';
  throw new HttpError(401, 'invalid_api_key', message, null, { 'www-authenticate': 'Bearer' });
}

export async function answer(
  request: IncomingMessage,
  response: ServerResponse,
  { host, log, access }: { host: ModelHost; log: RequestLog; access: Access },
): Promise<void> {
  const [pathname = ''] = (request.url ?? '').split('?');
  const exchange = new Exchange(request, response, log.begin(pathname.slice(0, 100)));
  try {
    const isAnswered = admit(request, response, access);
    if (!isAnswered) await handlerFor(request.method, pathname)(host, exchange);
    log.end(exchange.served, 'done');
  } catch (error) {
    if (exchange.signal.aborted || request.socket.destroyed) return log.end(exchange.served, 'dropped');
    const failure = toHttpError(error);
    log.end(exchange.served, 'failed', failure.message.slice(0, 400));
    exchange.fail(failure);
  }
}
