import { expect, test } from 'vitest';
import { z } from 'zod';
import { MINUTE } from '../../../lib/platform/clock.ts';
import { said } from '../../support/bot-api.ts';
import { A } from '../../support/client.ts';
import { Fuse } from '../../support/faults.ts';
import { NEVER, say, use } from '../../support/scripts.ts';
import { OWNER, paired } from './paired.ts';

test.each(['', 'NO_REPLY'])('a turn that ends with %j tells the chat that it is over', async (reply) => {
  const { bot, deliver, alice, model, idle } = await paired();
  model.otherwise = say(reply);

  await deliver(said(OWNER, 'Hello'));
  await alice.ask('From the app');
  await idle();

  expect(bot.texts()).toEqual(['I’m done, and have nothing to add.']);
});

test('a turn that only asks for an approval sends only that', async () => {
  const { bot, deliver, alice, model } = await paired();
  await alice.patch(`${A}/trust`, { levels: { files: 'confirm' } });
  model.will(use('write', { path: 'a.md', content: 'A' }), say('NO_REPLY'));

  await deliver(said(OWNER, 'Write it'));

  expect(bot.texts()).toEqual([expect.stringContaining('May I do this?')]);
});

test('a turn that is cancelled in the app tells the chat so', async () => {
  const { bot, post, alice, model, idle } = await paired();
  model.will(say('…', { hold: NEVER }));
  await post(said(OWNER, 'Hello'));
  await expect.poll(() => model.requests).toHaveLength(1);
  const [{ runId }] = (await alice.get(`${A}/sessions/main/messages`)).items;

  await alice.post(`/v1/runs/${runId}/cancel`);
  await idle();

  expect(bot.texts()).toEqual(['That was cancelled before I had a reply.']);
});

test('a run that is given up for killing its worker tells the chat, once', async () => {
  const fuse = new Fuse();
  const fatal = {
    name: 'fatal',
    description: 'Kills the process',
    input: z.object({}),
    effect: 'write',
    output: 'trusted',
    async run() {
      fuse.blown = true;
      return { content: 'Never saved' };
    },
  };
  const world = await paired({ around: fuse.around, features: [{ name: 'fatal', tools: [fatal] }] });
  world.model.will(use('fatal', {}));
  await world.post(said(OWNER, 'Go'));

  const ended = () => world.logs.some(({ event }) => event === 'run.ended');
  for (let restarts = 0; ; restarts++) {
    expect(restarts).toBeLessThan(20);
    await expect.poll(() => fuse.blown || ended()).toBe(true);
    if (ended()) break;
    await world.kill(fuse, MINUTE);
  }
  await world.pass(MINUTE);

  expect(world.bot.texts()).toEqual([expect.stringContaining('kept breaking down on this')]);
});
