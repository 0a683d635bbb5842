import { expect, test } from 'vitest';
import { HOUR, MINUTE, SECOND } from '../../../lib/platform/clock.ts';
import { newBrowser } from '../../support/browser.ts';
import { serve } from '../../support/loopback.ts';
import { say } from '../../support/scripts.ts';
import { newWorld } from '../../support/world.ts';

test.each([
  ['seconds', () => '600', 10 * MINUTE],
  ['a date', (now) => new Date(now + 10 * MINUTE).toUTCString(), 10 * MINUTE],
  ['a year', () => '31536000', HOUR],
  ['nonsense', () => 'soon', MINUTE],
])('a push that is refused with a Retry-After of %s is sent again in its time', async (_, header, waitMs) => {
  let pushes = 0;
  const url = await serve((request, response) => {
    request.resume();
    response.writeHead(pushes++ === 0 ? 429 : 201, { 'retry-after': header(clock.now()) }).end();
  });
  const { alice, model, live, clock } = await newWorld({ env: { WAKEFUL_FETCH_ALLOW: new URL(url).host } });
  await alice.post('/v1/devices', newBrowser(`${url}/push`).device);
  model.will(say('Hello'));
  await alice.ask('Hi');

  await live(waitMs - SECOND);
  expect(pushes).toBe(1);
  await live(SECOND);

  expect(pushes).toBe(2);
});
