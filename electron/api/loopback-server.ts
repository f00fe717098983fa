import { randomBytes } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { BodyLimitPlugin, RPCHandler } from '@orpc/server/node';
import { bears, isAddressedToLoopback, isFromOwnPage, listen, LOOPBACK, type Listener } from './listener.ts';
import type { Service } from './service.ts';
import { rendererFile } from './static-files.ts';

const MAX_REQUEST_BYTES = 16e6;

export interface LoopbackServer extends Listener {
  readonly url: string;
  readonly token: string;
}

function refuse(response: ServerResponse, status: number, message: string): void {
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify({ error: { message } }));
}

/** Serves the renderer, its calls and the OpenAI routes to this machine alone. */
export async function serveOnLoopback({ router, openai }: Service, port: number): Promise<LoopbackServer> {
  const token = randomBytes(24).toString('base64url');
  const rpc = new RPCHandler(router, { plugins: [new BodyLimitPlugin({ maxBodySize: MAX_REQUEST_BYTES })] });

  async function handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
    if (/^\/v1(?:[/?]|$)/.test(request.url ?? '')) return openai.answer(request, response, token);
    if (!isAddressedToLoopback(request) || !isFromOwnPage(request))
      return refuse(response, 403, 'Whetstone answers only its own page on this machine.');
    const { pathname } = new URL(request.url ?? '/', `http://${LOOPBACK}`);
    if (pathname.startsWith('/rpc/')) {
      if (!bears(request, token)) {
        return refuse(
          response,
          401,
          'The token is missing or wrong; open the address that Whetstone printed when it started.',
        );
      }
      if ((await rpc.handle(request, response, { prefix: '/rpc' })).matched) return;
    }
    const file = request.method === 'GET' ? await rendererFile(pathname) : undefined;
    if (file) response.writeHead(200, file.headers).end(file.body);
    else refuse(response, 404, "There is nothing at this address; OpenAI's API is under /v1.");
  }

  const listener = await listen(LOOPBACK, port, handle);
  return { ...listener, url: `http://${LOOPBACK}:${listener.port}`, token };
}
