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

export const refuse = (response, status, message) =>
  void response.writeHead(status).end(JSON.stringify({ error: { message } }));

/** A stand-in for an OpenAI-compatible server. `answer` gives the reply's text, or writes the response itself. */
export async function mockServer(answer) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const body = await json(request);
    requests.push({ route: request.url, key: request.headers.authorization, body });
    const content = answer(body, response, requests.length);
    if (typeof content === 'string') stream(response, delta({ content }), delta({}, 'stop'));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.close();
    server.closeAllConnections();
  });
  const url = `http://127.0.0.1:${server.address().port}/v1`;
  return { url, address: `${url}#small`, requests };
}
