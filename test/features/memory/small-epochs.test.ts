import { expect, test } from 'vitest';
import { DAY, HOUR, MINUTE } from '../../../lib/platform/clock.ts';
import { A } from '../../support/client.ts';
import { Fuse } from '../../support/faults.ts';
import { longChat } from '../../support/long-chat.ts';
import { latch, say, thinkingOf, use } from '../../support/scripts.ts';
import { smallModel } from '../../support/small-model.ts';
import { newWorld } from '../../support/world.ts';

const SUMMARY = 'They talked of many things.';
const answersIn = (shown) => [...shown.matchAll(/^Answer to Question (\d+)/gm)].map(([, n]) => Number(n));
const from = (first, last) => Array.from({ length: last - first + 1 }, (_, index) => first + index);

test('after an hour, a chat goes on from a summary and its last ten exchanges, and recall finds the rest', async () => {
  const { alice, model, live, indexed, talk, shownWith, summarised } = longChat(await newWorld());
  await alice.write('list.txt', 'Seventeen turnips');
  model.will(use('read', { path: 'list.txt' }), say('The boiler man is called Ignatius.'));
  await alice.ask('Who services the boiler?');
  await talk(18);

  await live(55 * MINUTE);
  expect(summarised()).toEqual([expect.stringMatching(/Ignatius.*Question 8\. [^Q]*$/s)]);
  expect(await shownWith('Question 19.')).toContain('Seventeen turnips');

  await live(HOUR);
  await indexed();
  const shown = await shownWith('Remind me who services the boiler');

  // One more exchange was not worth another summary, so eleven are kept.
  expect(summarised()).toHaveLength(1);
  expect(answersIn(shown)).toEqual(from(9, 19));
  expect(shown).toContain(SUMMARY);
  // The handoff does not repeat the requests that are carried, but for the latest.
  expect([...shown.matchAll(/Question (\d+)\. \(session/g)].map(([, n]) => Number(n))).toEqual([
    ...from(1, 8),
    19,
  ]);
  expect(shown).not.toContain('Seventeen turnips');
  expect(shown).toMatch(/Recalled from your memory.*Ignatius/s);

  await talk(4);
  await live(30 * DAY);
  expect(summarised().slice(1)).toEqual([
    expect.stringMatching(/many things.*<conversation>\nUser: Question 9\./s),
  ]);

  await alice.post(`${A}/sessions/main/reset`);
  await talk(1);
  await live(5 * HOUR);
  expect(await shownWith('Hello')).not.toContain(SUMMARY);
});

test('a short chat is not summarised, and a summary that fails loses nothing', async () => {
  const { model, live, talk, shownWith, summarised } = longChat(await newWorld());
  await talk(13);
  await live(HOUR);
  expect(summarised()).toEqual([]);

  model.small = smallModel({ facts: [] });
  await talk(6);
  await live(DAY);

  expect(summarised()).toHaveLength(1);
  expect(answersIn(await shownWith('Hello'))).toEqual(from(1, 19));
});

test('a user who comes back does not wait for the summary, and a crash does not have it made twice', async () => {
  const fuse = new Fuse();
  const [asked, released] = [latch(), latch()];
  const world = longChat(await newWorld({ around: fuse.around }), async () => {
    asked.open();
    await released.opened;
    return SUMMARY;
  });
  await world.talk(19);
  await world.live(45 * MINUTE);
  world.clock.moveTo(world.clock.now() + 20 * MINUTE);
  await world.app.sweep();
  await asked.opened;

  expect(answersIn(await world.shownWith('Question 20.'))).toEqual(from(1, 19));

  // The process dies once the summary is stored, before its job is removed.
  fuse.blowWhen((_, args) => JSON.stringify(args).includes('/summary/main'));
  released.open();
  await fuse.blowing;
  await world.kill(fuse);
  await world.live(5 * HOUR);

  expect(answersIn(await world.shownWith('Hello'))).toEqual(from(10, 20));
  expect(world.summarised()).toHaveLength(1);
});

test('a forget takes the summary, which may say the same in other words', async () => {
  const { alice, live, talk, shownWith } = longChat(await newWorld(), 'They are fond of a certain lizard.');
  await alice.ask('I love my iguana');
  await talk(19);
  await live(HOUR);

  await alice.post(`${A}/memory/forget?wait=50`, { text: 'iguana' });
  await live(MINUTE);

  expect(await shownWith('Hello')).not.toMatch(/lizard|iguana/);
});

test("an hour's pause does not take the work that the last turn left off", async () => {
  const { alice, model, live, talk, shownWith } = longChat(await newWorld());
  await alice.write('list.txt', 'Seventeen turnips');
  await talk(8);
  model.will(use('read', { path: 'list.txt' }), say('Shall I order them?'));
  await alice.ask('Look at my list');

  await live(2 * HOUR);
  expect(await shownWith('Yes')).toContain('Seventeen turnips');

  await live(2 * HOUR);
  expect(await shownWith('Hello')).not.toContain('Seventeen turnips');
  expect(thinkingOf(model.requests.at(-1))).toEqual([]);
});
