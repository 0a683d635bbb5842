import { once } from 'node:events';
import { createServer } from 'node:http';
import { z } from 'zod';

export type Site = Awaited<ReturnType<typeof startSite>>;

/** A web site on loopback, which remembers what it was asked for. */
export async function startSite() {
  const pages = new Map<string, string>();
  const visits: string[] = [];
  const server = createServer(({ url = '' }, response) => {
    visits.push(url);
    response.writeHead(pages.has(url) ? 200 : 404, { 'content-type': 'text/html; charset=utf-8' });
    response.end(pages.get(url));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const host = `127.0.0.1:${z.object({ port: z.number() }).parse(server.address()).port}`;
  return {
    host,
    visits,

    /** Returns its address. */
    publish(path: string, paragraphs: string[]): string {
      const body = paragraphs.map((text) => `<p>${text}</p>`).join('');
      pages.set(path, `<!doctype html><html><body><article>${body}</article></body></html>`);
      return `http://${host}${path}`;
    },

    stop: () => server.close().closeAllConnections(),
  };
}
