import { expect, test } from 'vitest';
import { A } from '../../support/client.ts';
import { use } from '../../support/scripts.ts';
import { smallModel } from '../../support/small-model.ts';
import { newWorld } from '../../support/world.ts';

const forget = (user, target) => user.post(`${A}/memory/forget`, target);

test('a phrase takes its own sentences, not those that share a word, and from data only itself', async () => {
  const { alice } = await newWorld();
  await alice.write(
    'a.md',
    `Met Will Smith. Dr Smith is my dentist.\nVitamin D daily.\nVitamin B12 monthly.\n${'.'.repeat(200_000)}x\n`,
  );
  await alice.write('people.json', '[{"name":"Will Smith"},{"name":"Mia"}]');

  await forget(alice, { text: 'Will Smith' });
  await forget(alice, { text: 'vitamin D' });

  expect(await alice.read('a.md')).toMatch(/^Dr Smith is my dentist\.\nVitamin B12 monthly\.\n\.+x\n$/);
  expect(await alice.read('people.json')).toBe('[{"name":""},{"name":"Mia"}]');
});

test('a session takes the lines that it added, not those that it only reformatted', async () => {
  const { alice, model } = await newWorld();
  await alice.write('MEMORY.md', '- Lives in Osaka\n');
  model.will(use('write', { path: 'MEMORY.md', content: '* Lives in Osaka.\n* Has a dog.\n' }));
  await alice.ask('Tidy up', { session: 'tidy' });

  await forget(alice, { session: 'tidy' });

  expect(await alice.read('MEMORY.md')).toBe('* Lives in Osaka.\n');
});

test('a note does not take a fact that has since been moved out of it', async () => {
  const { alice } = await newWorld();
  await alice.write('note.md', 'Prefers window seats on trains.');
  await alice.write('USER.md', 'Prefers window seats on trains.');
  await alice.write('note.md', 'Something else entirely here.');

  await forget(alice, { path: 'note.md' });

  expect(await alice.read('USER.md')).toBe('Prefers window seats on trains.');
});

test.each([
  ['merge', 's1', /Miso/, /Zorblax/],
  ['merge', 's2', /Zorblax/, /Miso/],
  ['supersede', 's2', /Zorblax/, /Miso/],
])(
  "after a %s, forgetting %s leaves the other session's fact in MEMORY.md",
  async (action, session, stays, goes) => {
    const world = await newWorld();
    const { alice, model } = world;
    const dreamOf = async (day, line, actions) => {
      await alice.ask('Hi', { session: line.match(/s\d/)[0] });
      await alice.write(`memory/2026-03-0${day}.md`, line);
      model.small = smallModel({ actions });
      await alice.post(`${A}/memory/dreams`);
      await world.idle();
    };
    await dreamOf(1, '- Fact (pets): Has a dog named Zorblax. (session s1)', []);
    await dreamOf(2, '- Fact (pets): Has a cat named Miso. (session s2)', [
      { candidate: 1, action, line: 1, text: 'Has a dog named Zorblax and a cat named Miso.' },
    ]);
    expect((await alice.read('MEMORY.md')).match(/^- Fact/gm)).toHaveLength(1);

    await forget(alice, { session });

    expect(await alice.read('MEMORY.md')).toMatch(stays);
    expect(
      [
        await alice.read('MEMORY.md'),
        await alice.read('DREAMS.md'),
        JSON.stringify(await alice.get(`${A}/memory/dreams`)),
      ].join(),
    ).not.toMatch(goes);
  },
);

test.each([
  [400, 'common words', { text: 'the' }],
  [400, 'Give one of', { text: 'cat', session: 'main' }],
  [404, 'no file', { path: 'never.md' }],
  [404, 'no session', { session: 'never' }],
])('%i, naming the cause (%s), is the answer to forgetting %j', async (status, cause, json) => {
  const { alice } = await newWorld();
  expect((await alice.request('POST', `${A}/memory/forget`, { json })).body).toMatchObject({
    status,
    detail: expect.stringContaining(cause),
  });
});
