import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';

function entryOf([path, bytes]) {
  const oid = createHash('sha1').update(`blob ${bytes.length}\0`).update(bytes).digest('hex');
  const isLarge = /\.(gguf|safetensors)$/.test(path);
  return {
    type: 'file',
    path,
    size: bytes.length,
    oid,
    ...(isLarge && { lfs: { oid: createHash('sha256').update(bytes).digest('hex') } }),
  };
}

/** A Hub on loopback. Its `faults` can be changed while it runs. */
export async function mockHub(repositories) {
  const hub = { requests: [], faults: {} };
  const server = createServer((request, response) => {
    const [, api, repository, file] = /^(\/api\/models)?\/([^/]+\/[^/]+)\/(?:tree|resolve)\/main\/?([^?]*)/.exec(
      request.url,
    );
    const { range, authorization } = request.headers;
    hub.requests.push({ file, range, authorization });
    const files = repositories[repository];
    if (!files) return response.writeHead(403).end('no');
    if (api)
      return response.end(
        JSON.stringify(
          Object.entries(files)
            .map(entryOf)
            .map((entry) => ({ ...entry, ...hub.faults.entry })),
        ),
      );
    const { corrupt, cutAt, stallAt, ignoreRange } = hub.faults;
    const start = range && !ignoreRange ? Number(/\d+/.exec(range)[0]) : 0;
    const bytes = corrupt ? Buffer.from(files[file]).fill(1, 100, 101) : files[file];
    response.writeHead(start ? 206 : 200, { 'content-length': bytes.length - start });
    if (stallAt) return response.write(bytes.subarray(start, stallAt));
    if (cutAt === undefined) return response.end(bytes.subarray(start));
    response.write(bytes.subarray(start, cutAt), () => setTimeout(() => response.destroy(), 50));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return Object.assign(hub, {
    url: `http://127.0.0.1:${server.address().port}`,
    [Symbol.dispose]: () => server.close().closeAllConnections(),
  });
}
