import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

export const delta = (fields, finish_reason = null) => ({ choices: [{ delta: fields, finish_reason }] });

export function stream(response, ...chunks) {
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  response.end(
    [...chunks.map((chunk) => JSON.stringify(chunk)), '[DONE]'].map((data) => `data: ${data}\r\n\r\n`).join(''),
  );
}

/** Dies in the middle of a reply. */
export function breakOff(response, content) {
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  response.write(`data: ${JSON.stringify(delta({ content }))}\n\n`, () => response.destroy());
}

/** The MODEL that all of these serve. */
export const together = (servers, query = '') => `${servers.map(({ url }) => url + query).join(',')}#small`;

/** Holds answers until so many wait at once, and then gives those last first. A caller that asks one at a time hangs. */
export function crowd(size) {
  let waiting = [];
  return async (answer) => {
    if (waiting)
      await new Promise((release) => {
        if (waiting.unshift(release) < size) return;
        for (const one of waiting) one();
        waiting = undefined;
      });
    return answer;
  };
}

export const refuse = (response, status, message, headers = {}) =>
  void response.writeHead(status, headers).end(JSON.stringify({ error: { message } }));

/** A stand-in for an OpenAI-compatible server. `answer` gives or promises the reply's text, or writes the response itself. */
export async function mockServer(answer) {
  const [requests, load] = [[], { now: 0, most: 0 }];
  const server = createServer(async (request, response) => {
    const body = await json(request);
    requests.push({ route: request.url, key: request.headers.authorization, body });
    load.most = Math.max(load.most, ++load.now);
    const given = answer(body, response, requests.length);
    const content = given instanceof Promise ? await given : given;
    load.now--;
    if (typeof content === 'string') stream(response, delta({ content }), delta({}, 'stop'));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.close();
    server.closeAllConnections();
  });
  const url = `http://127.0.0.1:${server.address().port}/v1`;
  return { url, address: `${url}#small`, requests, load };
}
