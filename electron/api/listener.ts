// What the page's server and the API's have in common.
import { createHash, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { errorCode } from '../lab/errors.ts';

export const LOOPBACK = '127.0.0.1';

/** Longer than clients keep an idle connection, so that none sends a request on one that is just being closed. */
const KEEP_ALIVE = 75_000;

export interface Listener {
  readonly port: number;
  readonly close: () => void;
}

const digest = (text: string): Buffer => createHash('sha256').update(text).digest();

export const bears = ({ headers }: IncomingMessage, secret: string): boolean =>
  timingSafeEqual(digest((headers.authorization ?? '').replace(/^bearer +/i, 'Bearer ')), digest(`Bearer ${secret}`));

/** A page elsewhere can point a name of its own at this port. */
export const isAddressedToLoopback = ({ headers, socket }: IncomingMessage): boolean =>
  [LOOPBACK, 'localhost'].some((name) => headers.host === `${name}:${socket.localPort}`);

/** True also for a program, which names no origin. */
export const isFromOwnPage = ({ headers: { origin, host } }: IncomingMessage): boolean =>
  origin === undefined || origin === `http://${host}`;

export async function listen(
  host: string,
  port: number,
  handle: (request: IncomingMessage, response: ServerResponse) => Promise<void>,
): Promise<Listener> {
  const server = createServer(
    { keepAliveTimeout: KEEP_ALIVE },
    (request, response) => void handle(request, response).catch(() => response.destroy()),
  );
  await once(server.listen(port, host), 'listening').catch((error: unknown) => {
    const code = errorCode(error) ?? '';
    if (['EADDRINUSE', 'EACCES'].includes(code))
      throw new Error(`Port ${port} is taken or reserved; choose another with --port.`);
    if (code === 'EADDRNOTAVAIL') throw new Error(`${host} is not an address of this machine; correct --host.`);
    throw error;
  });
  return { port: (server.address() as AddressInfo).port, close: () => server.close().closeAllConnections() };
}
