import type { IncomingMessage, ServerResponse } from 'node:http';
import { readJsonBody } from './body.ts';
import type { HttpError } from './errors.ts';
import type { Served } from './request-log.ts';

/** One request and its response. A stream begins with its first event, so an early failure still has its status. */
export class Exchange {
  /** Aborted when the client leaves. */
  readonly signal: AbortSignal;

  constructor(
    private readonly request: IncomingMessage,
    private readonly response: ServerResponse,
    /** Filled in as it becomes known. */
    readonly served: Served,
  ) {
    const departure = new AbortController();
    this.signal = departure.signal;
    response.on('close', () => departure.abort());
  }

  body(): Promise<unknown> {
    return readJsonBody(this.request);
  }

  json(body: object, status = 200, headers: HttpError['headers'] = {}): void {
    this.response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
  }

  event(data: object): void {
    if (!this.response.headersSent)
      this.response.writeHead(200, { 'content-type': 'text/event-stream; charset=utf-8', 'cache-control': 'no-cache' });
    this.response.write(`data: ${JSON.stringify(data)}\n\n`);
  }

  endStream(): void {
    this.response.end('data: [DONE]\n\n');
  }

  fail({ body, status, headers }: HttpError): void {
    if (!this.response.headersSent) return this.json(body, status, headers);
    this.event(body);
    this.response.end();
  }
}
