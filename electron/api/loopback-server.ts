import { createHash, randomBytes, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { BodyLimitPlugin, RPCHandler } from '@orpc/server/node';
import { errorCode } from '../lab/errors.ts';
import type { Service } from './service.ts';
import { rendererFile } from './static-files.ts';

const MAX_REQUEST_BYTES = 16e6;

export interface LoopbackServer {
  readonly url: string;
  readonly token: string;
  readonly close: () => void;
}

const digest = (text: string): Buffer => createHash('sha256').update(text).digest();

function refuse(response: ServerResponse, status: number, message: string): void {
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify({ error: { message } }));
}

/** Serves the renderer and the API to this machine alone. */
export async function serveOnLoopback({ router }: Service, port: number): Promise<LoopbackServer> {
  const token = randomBytes(24).toString('base64url');
  const rpc = new RPCHandler(router, { plugins: [new BodyLimitPlugin({ maxBodySize: MAX_REQUEST_BYTES })] });

  async function handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { host = '', origin, authorization = '' } = request.headers;
    // A page elsewhere can reach this port, or point a name of its own at it.
    const isOurs = ['127.0.0.1', 'localhost'].some((name) => host === `${name}:${request.socket.localPort}`);
    if (!isOurs || (origin !== undefined && origin !== `http://${host}`)) {
      return refuse(response, 403, 'Whetstone answers only its own page on this machine.');
    }
    const { pathname } = new URL(request.url ?? '/', `http://${host}`);
    if (pathname.startsWith('/rpc/')) {
      if (!timingSafeEqual(digest(authorization), digest(`Bearer ${token}`))) {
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
    else refuse(response, 404, 'There is nothing at this address.');
  }

  const server = createServer((request, response) => void handle(request, response).catch(() => response.destroy()));
  await once(server.listen(port, '127.0.0.1'), 'listening').catch((error: unknown) => {
    if (!['EADDRINUSE', 'EACCES'].includes(errorCode(error) ?? '')) throw error;
    throw new Error(`Port ${port} is taken or reserved; choose another with --port.`);
  });
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    token,
    close: () => server.close().closeAllConnections(),
  };
}
