import { expect, test } from 'vitest';
import { z } from 'zod';
import { MINUTE } from '../../lib/platform/clock.ts';
import { BOOKKEEPING } from '../../lib/platform/record-policies.ts';
import { put, recordType, remove, unchanged } from '../../lib/platform/record-type.ts';
import { sweep, whenDue } from '../../lib/platform/sweep.ts';
import { userScope } from '../../lib/platform/user-scope.ts';
import { collect } from '../support/collect.ts';
import { intercepted, withStaleDueIndex } from '../support/faults.ts';
import { newPlatform } from '../support/storage.ts';

const Note = recordType('note', z.object({ text: z.string() }), BOOKKEEPING);

test('a record too large for a row goes to a blob, and is purged with it', async () => {
  const user = userScope(await newPlatform(), 'alice');
  const text = `${'杭'.repeat(200_000)}\0\ud800`;
  await user.records.commit([put(Note, 'notes/a:b', { text })]);

  expect((await user.records.get(Note, 'notes/a:b')).value.text).toBe(text);
  await user.records.purge('notes/');
  expect(await user.records.get(Note, 'notes/a:b')).toBeUndefined();
  expect(await collect(user.blobs('bodies/').list(''))).toEqual([]);
});

test('an old format is upgraded as it is read, and a newer one is refused by name', async () => {
  const { records } = userScope(await newPlatform(), 'alice');
  const Newer = recordType('note', z.object({ lines: z.array(z.string()) }), {
    ...BOOKKEEPING,
    upgrades: [({ text }) => ({ lines: [text] })],
  });
  await records.commit([put(Note, 'old', { text: 'a' }), put(Newer, 'new', { lines: ['b'] })]);

  expect((await records.list(Newer, { prefix: '' })).map(({ value }) => value.lines)).toEqual([['b'], ['a']]);
  await expect(records.get(Note, 'new')).rejects.toMatchObject({ code: 'format_too_new' });
});

test('users whose ids look alike, or like paths, share nothing', async () => {
  const platform = await newPlatform();
  const ids = ['alice', 'Alice', 'alice/', '../alice', 'bob/../alice', 'alice/agents'];
  for (const id of ids) {
    await userScope(platform, id).records.commit([put(Note, 'a', { text: id })]);
    await userScope(platform, id).blobs('files/').put('a', Buffer.from(id), { expect: 'absent', note: '' });
  }
  for (const id of ids) {
    expect((await userScope(platform, id).records.get(Note, 'a')).value.text).toBe(id);
    expect(String((await userScope(platform, id).blobs('files/').get('a')).body)).toBe(id);
  }
});

test('sweeps that race, on a stale index, handle a due row once and as its owner', async () => {
  const platform = intercepted(await newPlatform(), withStaleDueIndex());
  const handled = [];
  const handler = whenDue(Note, async (user, note) => {
    handled.push([user.id, note.value.text]);
    await user.records.commit([remove(note.key, unchanged(note))]);
  });
  const now = platform.clock.now();
  await userScope(platform, 'a/b').records.commit([
    put(Note, 'now', { text: 'now' }, { dueAt: now }),
    put(Note, 'later', { text: 'later' }, { dueAt: now + 1 }),
  ]);

  await Promise.all([sweep(platform, [handler]), sweep(platform, [handler])]);
  await sweep(platform, [handler]);

  expect(handled).toEqual([['a/b', 'now']]);
});

test('a row whose handler fails holds up no other, and falls due again', async () => {
  const platform = await newPlatform();
  const handled = [];
  const handler = whenDue(Note, async (user, note) => {
    handled.push(note.key);
    if (note.key === 'bad') throw new Error('Broken');
    await user.records.commit([remove(note.key, unchanged(note))]);
  });
  const dueAt = platform.clock.now();
  await userScope(platform, 'alice').records.commit(
    ['bad', 'good'].map((key) => put(Note, key, { text: '' }, { dueAt })),
  );

  await sweep(platform, [handler]);
  await sweep(platform, [handler]);
  expect(handled.toSorted()).toEqual(['bad', 'good']);

  platform.clock.moveTo(dueAt + MINUTE);
  await sweep(platform, [handler]);
  expect(handled.toSorted()).toEqual(['bad', 'bad', 'good']);
});
