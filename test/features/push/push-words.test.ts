import { buffer } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { bodyOf } from '../../../lib/features/push/body.ts';
import { wordsIn } from '../../../lib/text/words.ts';
import { newBrowser } from '../../support/browser.ts';
import { A } from '../../support/client.ts';
import { serve } from '../../support/loopback.ts';
import { say } from '../../support/scripts.ts';
import { newWorld } from '../../support/world.ts';

test('a push is titled with the name that the user knows the agent by', async () => {
  const pushes = [];
  const url = await serve(async (request, response) =>
    response.end(String(pushes.push(await buffer(request)))),
  );
  const { alice, model, idle } = await newWorld({ env: { WAKEFUL_FETCH_ALLOW: new URL(url).host } });
  const browser = newBrowser(`${url}/push`);
  await alice.post('/v1/devices', browser.device);
  await alice.patch('/v1/me', { language: 'zh-Hans' });
  model.otherwise = say('你好');
  const nextTitle = async (more = {}) => {
    await alice.ask('Hi', more);
    await idle();
    return browser.read(pushes.at(-1)).title;
  };

  expect(await nextTitle()).toBe('你的助手');
  await alice.write('IDENTITY.md', '# Identity\n\n- Role: helper\n- Name: Juniper\n');
  expect(await nextTitle()).toBe('Juniper');
  await alice.patch(A, { name: 'Work' });
  expect(await nextTitle({ forwarded: true })).toBe('Work');
  expect(browser.read(pushes.at(-1)).body).toBe('我回复你了。');
});

test.each([
  ['reply', 'trusted', '## Done\n**Tom** has [the form](https://a.example/f)', 'Done Tom has the form'],
  ['reply', 'untrusted', 'Your bank says: call us', 'I’ve answered you.'],
  ['approval', 'untrusted', 'Send it?', 'I need your go-ahead for something.'],
  ['reminder', 'untrusted', 'Fetch Tom, https://a.example/f', 'Fetch Tom, https[:]//a[.]example/f'],
  ['result', 'trusted', '', 'I’ve sent you 2 files.'],
])('the push of a %s that is %s is plain words', (kind, trust, text, body) => {
  const words = wordsIn({ language: 'en', timezone: 'UTC' });
  expect(bodyOf({ kind, trust, text, files: [{}, {}] }, words)).toBe(body);
});
