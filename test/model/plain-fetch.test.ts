import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { plainFetch } from '../../lib/model/plain-fetch.ts';
import { serve } from '../support/loopback.ts';
import { latch } from '../support/scripts.ts';

const POST = { method: 'POST', headers: { 'x-api-key': 'key' }, body: '"Łódź"' };

test('a refusal keeps its status, headers and words, also behind a redirect', async () => {
  const url = await serve(async (request, response) => {
    const body = await text(request);
    if (request.url === '/old') return void response.writeHead(307, { location: '/new' }).end();
    response.writeHead(429, { 'retry-after': '7' }).end(`${request.headers['x-api-key']} ${body}`);
  });

  for (const path of ['/new', '/old']) {
    const answer = await plainFetch(new URL(path, url).href, POST);
    expect([answer.status, answer.headers.get('retry-after'), await answer.text()]).toEqual([
      429,
      '7',
      'key "Łódź"',
    ]);
  }
});

test('events arrive as they are sent, and an abort closes the connection', async () => {
  const closed = latch();
  const url = await serve((_, response) => {
    response
      .on('close', closed.open)
      .writeHead(200, { 'content-type': 'text/event-stream' })
      .write('data: 1\n\n');
  });
  const stopping = new AbortController();
  const events = (await plainFetch(url, { ...POST, signal: stopping.signal })).body[Symbol.asyncIterator]();

  expect(String((await events.next()).value)).toBe('data: 1\n\n');
  stopping.abort();

  await expect(events.next()).rejects.toThrow(/abort/);
  await closed.opened;
});
