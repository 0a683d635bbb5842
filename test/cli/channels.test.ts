import { expect, test } from 'vitest';
import { commandClient } from '../support/command-client.ts';
import { serve } from '../support/loopback.ts';
import { wakeful } from '../support/processes.ts';
import { newWorld } from '../support/world.ts';

async function commandIn(variables) {
  const world = await newWorld({ env: variables });
  const { env } = await commandClient(world.fetch, world.alice);
  return (...args) => wakeful(['channels', ...args], env).ended;
}

test('a chat service is listed, offered for pairing and unpaired', async () => {
  const telegram = await serve((_, response) =>
    response.end(JSON.stringify({ ok: true, result: { username: 'sample_bot' } })),
  );
  const channels = await commandIn({ WAKEFUL_TELEGRAM_TOKEN: '1:sample', WAKEFUL_TELEGRAM_URL: telegram });

  expect((await channels()).stdout).toMatch(/^telegram {2}not paired\n/);
  expect((await channels('pair', 'telegram')).stdout).toMatch(/sample_bot\?start=(\S+)\n.*\/start \1\n/);
  expect(await channels('pair', 'telegram', '--agent', 'nobody')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('no agent "nobody"'),
  });
  expect((await channels('unpair', 'telegram', '--json')).stdout).toBe('{"channel":"telegram"}\n');
});

test('a server with no bot says so', async () => {
  const channels = await commandIn({});

  expect((await channels()).stdout).toMatch(/^telegram {2}not set up on this server\n/);
  expect(await channels('pair', 'telegram')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('not set up'),
  });
});
