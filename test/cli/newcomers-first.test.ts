import { once } from 'node:events';
import { createServer, get } from 'node:http';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { serveNewcomersFirst } from '../../lib/cli/newcomers-first.ts';

test('everyone who is waiting to connect is let in before a request is served', async () => {
  const http = createServer();
  let accepted = 0;
  http.on('connection', () => accepted++);
  serveNewcomersFirst(http, (_, response) => response.end(String(accepted)));
  await once(http.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => http.close().closeAllConnections());

  const ask = async () => {
    const [answer] = await once(
      get({ host: '127.0.0.1', port: http.address().port, agent: false }),
      'response',
    );
    return text(answer);
  };
  expect(new Set(await Promise.all(Array.from({ length: 40 }, ask)))).toEqual(new Set(['40']));
  expect(await ask()).toBe('41');
});
