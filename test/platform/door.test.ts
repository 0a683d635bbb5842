import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { PassThrough } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { WebSocket } from 'ws';
import { knock } from '../../lib/platform/aws/microvms/door-client.ts';
import { Door } from '../../lib/platform/sandbox/door.ts';

/** A door on loopback whose runners echo what they are sent. */
async function openDoor({ offer = { toolset: {} }, silenceMs } = {}) {
  const seen = { runners: [], tests: 0 };
  const launch = () => {
    const stream = new PassThrough();
    seen.runners.push(stream);
    return { stream, ended: once(stream, 'close'), kill: () => stream.destroy() };
  };
  const selfTest = async () => ++seen.tests && offer;
  const { server } = new Door({ launch, selfTest, log: () => undefined, silenceMs });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const endpoint = `http://127.0.0.1:${server.address().port}`;
  return Object.assign(seen, {
    alive: () => seen.runners.map(({ destroyed }) => !destroyed),
    knock: (key = 'main') => knock({ endpoint, key, authToken: 'token' }, new AbortController().signal),
    hook: async (name) =>
      (await fetch(`${endpoint}/aws/lambda-microvms/runtime/v1/${name}`, { method: 'POST' })).status,
    async bareSocket() {
      const socket = new WebSocket(`${endpoint}/runner/main`);
      await once(socket, 'message');
      return socket;
    },
  });
}

test('megabytes cross the door whole in both directions, and a runner that is kept serves the next loan', async () => {
  const door = await openDoor();
  const body = randomBytes(3_000_001);

  for (let loans = 0; loans < 2; loans++) {
    const { connection } = await door.knock();
    connection.stream.write(body);
    let echoed = Buffer.alloc(0);
    for await (const chunk of connection.stream.iterator({ destroyOnReturn: false })) {
      echoed = Buffer.concat([echoed, chunk]);
      if (echoed.length >= body.length) break;
    }
    expect(echoed.equals(body)).toBe(true);
    expect(await connection.close({ keep: true })).toBe(true);
  }

  expect([door.alive(), door.tests]).toEqual([[true], 1]);
});

test('a runner that is not kept is dead when the loan has ended, and the next loan gets a new one', async () => {
  const door = await openDoor();

  expect(await (await door.knock()).connection.close({ keep: false })).toBe(true);
  expect(door.alive()).toEqual([false]);
  await (await door.knock()).connection.close({ keep: true });

  expect(door.alive()).toEqual([false, true]);
});

test.each([
  ['is cut', (socket) => socket.terminate()],
  ['is closed with no word from the worker', (socket) => socket.close(1000)],
  ['carries a message that is too large', (socket) => socket.send(Buffer.alloc(70_000))],
  ['is open when the machine is suspended', (_socket, door) => door.hook('suspend')],
])('the runner is killed if the connection %s', async (_, end) => {
  const door = await openDoor();

  await end(await door.bareSocket(), door);

  await expect.poll(door.alive).toEqual([false]);
});

test('the runner is killed if the worker falls silent', async () => {
  const door = await openDoor({ silenceMs: 50 });

  await door.bareSocket();

  await expect.poll(door.alive).toEqual([false]);
});

test('when the runner dies the worker reads its last bytes, and is not told that it was kept', async () => {
  const door = await openDoor();
  const { connection } = await door.knock();

  door.runners[0].end('last words');

  expect(String(await buffer(connection.stream))).toBe('last words');
  expect(await connection.close({ keep: true })).toBe(false);
});

test('a door takes one connection at a time, and only ever for the first owner', async () => {
  const door = await openDoor();
  const { connection } = await door.knock();

  expect(await door.knock()).toEqual({ kind: 'unreachable', detail: 'It is busy.' });
  await connection.close({ keep: true });
  expect(await door.knock('other')).toEqual({
    kind: 'refused',
    reason: 'This machine serves another agent.',
  });
  expect(door.alive()).toEqual([true]);
});

test('the self-test is not in the snapshot, and if it fails the image is invalid and no runner is lent', async () => {
  const door = await openDoor({ offer: { unavailable: 'A program reached the network.' } });

  expect([await door.hook('ready'), door.tests]).toEqual([200, 0]);
  expect([await door.hook('validate'), await door.hook('run')]).toEqual([500, 200]);
  expect(await door.knock()).toEqual({ kind: 'refused', reason: 'A program reached the network.' });
  expect(door.runners).toEqual([]);
});
