import { once } from 'node:events';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { onTestFinished } from 'vitest';

/** Only ever compared with the guard's lists. */
export const PUBLIC = '93.184.215.14';

export const page =
  (body, type = 'text/html', headers = {}) =>
  (response) =>
    response.writeHead(200, { 'content-type': type, ...headers }).end(body);
export const redirect = (location) => (response) => response.writeHead(302, { location }).end();
export const status = (code) => (response) => response.writeHead(code).end();
export const found = (results, more = {}) => page(JSON.stringify({ results, ...more }), 'application/json');

/**
 * One local server that plays SearXNG and every site. Its `network` asks no DNS, and whatever address it is given,
 * it notes it and connects to this server.
 */
export async function standInWeb(routes, hosts = {}) {
  const [requests, connections] = [[], []];
  const server = createServer((request, response) => {
    const url = new URL(request.url, `http://${request.headers.host}`);
    requests.push({ url, headers: request.headers });
    (routes[url.pathname] ?? (url.pathname === '/search' ? found([]) : status(404)))(response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.close();
    server.closeAllConnections();
  });
  const { port } = server.address();
  const network = {
    lookUp: async (host) => hosts[host]?.() ?? [PUBLIC],
    connect(addresses, asked) {
      connections.push(`${addresses}:${asked}`);
      return connect(port, '127.0.0.1');
    },
  };
  return { address: `http://127.0.0.1:${port}`, port, network, requests, connections };
}
