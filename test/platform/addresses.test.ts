import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { assertReachable, isPublicAddress } from '../../lib/platform/addresses.ts';
import { guardedOutbound, publicLookup } from '../../lib/platform/outbound.ts';
import { serve } from '../support/loopback.ts';

// These are judged as text. Nothing connects to them.
const NOT_PUBLIC =
  `127.0.0.1 10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 0.0.0.0 224.0.0.1 255.255.255.255 198.18.0.1
  ::1 :: fe80::1 fd00::1 ::ffff:10.0.0.1 ::a00:1 64:ff9b::a00:1 2002:a00:1:: ff02::1 nonsense`.split(/\s+/);

test('only a public address is public', () => {
  expect(NOT_PUBLIC.filter(isPublicAddress)).toEqual([]);
  expect(['93.184.215.14', '2606:2800:21f::1', '::ffff:93.184.215.14'].map(isPublicAddress)).toEqual([
    true,
    true,
    true,
  ]);
});

test.each([
  'http://2130706433/',
  'http://0x7f.1/',
  'http://[::ffff:7f00:1]/',
  'http://a.localhost./',
  'http://127.0.0.1:81/',
  'file:///a',
  'https://a:b@example.com/',
])('%s is refused by its form', (url) => {
  expect(() =>
    assertReachable(new URL(url), new Set(['127.0.0.1:80'].filter(() => url.includes(':81')))),
  ).toThrow(expect.objectContaining({ code: 'address_refused' }));
});

test('a name is refused if any of its addresses is not public', async () => {
  const lookup = (...addresses) =>
    promisify(publicLookup(async () => addresses.map((address) => ({ address, family: 4 }))))('a.example', {
      all: true,
    });

  await expect(lookup('93.184.215.14', '10.0.0.1')).rejects.toMatchObject({ code: 'address_refused' });
  expect(await lookup('93.184.215.14')).toHaveLength(1);
});

test('a name that resolves to this machine is refused before it connects, and a listed address is reached', async () => {
  let requests = 0;
  const { host, port } = new URL(await serve((_, response) => response.end(String(++requests))));
  const outbound = guardedOutbound({ WAKEFUL_FETCH_ALLOW: host }, async () => [
    { address: '127.0.0.1', family: 4 },
  ]);

  await expect(outbound.fetch(new URL(`http://rebound.example:${port}/`), {})).rejects.toMatchObject({
    code: 'address_refused',
  });
  expect(await (await outbound.fetch(new URL(`http://${host}/`), {})).text()).toBe('1');
});
