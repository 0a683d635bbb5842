import { once } from 'node:events';
import { createServer } from 'node:http';
import { getRequestListener } from '@hono/node-server';

/** Serves a `fetch` that takes a path, on loopback. */
export async function listen(fetcher) {
  const pass = async (request) => {
    const { pathname, search } = new URL(request.url);
    const body = request.body ? Buffer.from(await request.arrayBuffer()) : undefined;
    return fetcher(pathname + search, {
      method: request.method,
      headers: Object.fromEntries(request.headers),
      body,
    });
  };
  const server = createServer(getRequestListener(pass, { overrideGlobalObjects: false }));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    stop: () => server.close().closeAllConnections(),
  };
}
