import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { serve } from '../support/loopback.ts';

const PROBE = `
  import { lookup } from 'node:dns/promises';
  import undici from 'undici';
  const [mock, other] = process.argv.slice(1);
  const tries = [fetch, undici.fetch].flatMap((get) =>
    [mock, other, other.replace('http', 'https'), mock.replace('127.0.0.1', 'localhost')].map((url) => get(url)),
  );
  const ends = await Promise.allSettled([...tries, lookup('localhost')]);
  console.log(ends.map(({ value, reason }) => value?.status ?? (reason.cause ?? reason).code).join(' '));
`;

test('the server that is fuzzed reaches its mock, and no other port or name', async () => {
  const answer = (_, response) => response.end();
  const [mock, other] = [await serve(answer), await serve(answer)];

  const { stdout } = await promisify(execFile)(
    process.execPath,
    ['--require', './test/api/no-network.cjs', '--input-type=module', '--eval', PROBE, mock, other],
    { env: { ONLY_PORT: new URL(mock).port } },
  );

  expect(stdout.trim()).toBe(`${'200 ECONNREFUSED ECONNREFUSED ECONNREFUSED '.repeat(2)}ENOTFOUND`);
});
