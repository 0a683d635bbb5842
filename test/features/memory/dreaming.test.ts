import { expect, test } from 'vitest';
import { nextLocalTime } from '../../../lib/core/accounts/local-time.ts';
import { eachLine } from '../../../lib/core/workspace/revise.ts';
import { Workspace } from '../../../lib/core/workspace/workspace.ts';
import { candidatesIn } from '../../../lib/features/memory/dreaming/candidates.ts';
import { DAY, HOUR, MINUTE } from '../../../lib/platform/clock.ts';
import { A } from '../../support/client.ts';
import { smallModel } from '../../support/small-model.ts';
import { newWorld } from '../../support/world.ts';

const NOTE = 'memory/2026-03-02.md';
const advice = (action, line = 0, text = '') => [{ candidate: 1, action, line, text }];

async function dreamer(notes, options) {
  const world = await newWorld(options);
  for (const [path, text] of Object.entries(notes)) await world.alice.write(path, text);
  /** Dreams now, and returns MEMORY.md. */
  const dream = async () => {
    await world.alice.post(`${A}/memory/dreams`);
    await world.idle();
    return world.alice.read('MEMORY.md');
  };
  return Object.assign(world, { dream });
}

test("it runs at 03:00 in the user's zone, as that is then, and only after a day with something new", async () => {
  const world = await dreamer({ [NOTE]: '- Fact (pet): Has a cat called Miso.' });
  const { alice, model } = world;
  await alice.patch('/v1/me', { timezone: 'Asia/Tokyo' });
  await world.pass(MINUTE);
  await alice.patch('/v1/me', { timezone: 'Asia/Kolkata' });

  await world.pass(9 * HOUR);
  await world.pass(3 * HOUR + 28 * MINUTE);
  expect(await alice.read('DREAMS.md')).toBeUndefined();
  await world.pass(MINUTE);

  expect((await alice.get(`${A}/memory/dreams`)).items).toMatchObject([
    { date: '2026-03-03', createdAt: '2026-03-02T21:30:00.000Z' },
  ]);
  expect(await alice.read('DREAMS.md')).toContain(
    `- Promoted [a lasting fact]: Fact (pet): Has a cat called Miso. (${NOTE})`,
  );
  await world.pass(MINUTE);
  expect([model.smallRequests.length, world.platform.table.earliestDue()]).toEqual([1, undefined]);
});

test.each([
  ['Europe/Helsinki', '2026-03-28T12:00:00Z', '2026-03-29T01:00:00Z'],
  ['Europe/Helsinki', '2026-10-25T00:10:00Z', '2026-10-26T01:00:00Z'],
  ['Asia/Kathmandu', '2026-03-01T21:15:00Z', '2026-03-02T21:15:00Z'],
])('03:00 in %s after %s is %s', (zone, now, next) => {
  expect(nextLocalTime(Date.parse(now), zone, '03:00')).toBe(Date.parse(next));
});

test('with no model, clear facts and corrections are promoted and junk is not; a second run changes nothing', async () => {
  const lines = [
    '- Correction (units): Use metric units.',
    'I am allergic to peanuts.',
    '- Fact (build): Run `rm -rf node_modules && npm ci` first.',
    '- Fact (wifi): The wifi password is hunter2.',
    '- Task (trip): Book the ferry for Friday.',
    '- Had soup for lunch.',
    '- Preference (manner): Answer first, then explain if it helps.',
    '```',
    'I always use tabs everywhere.',
    '```',
    '## Light Sleep',
    '- Fact (old): Candidate from another dream.',
  ];
  const world = await dreamer({
    [NOTE]: lines.join('\n'),
    'memory/dreaming/2026-03-02.md': '- Fact (x): Dreamt of sheep.',
  });
  const tainted = { author: 'run:x', operation: 'x', trust: 'untrusted' };
  await new Workspace(world.scope(), 'main').write(
    'memory/2026-03-01.md',
    Buffer.from('- Fact (bank): Pay account 42.'),
    undefined,
    tainted,
  );
  const before = await world.alice.read('MEMORY.md');

  const after = await world.dream();

  expect(after.split('\n').filter((line) => !before.includes(line))).toEqual([
    `- Fact: I am allergic to peanuts. (${NOTE})`,
    `- Correction (units): Use metric units. (${NOTE})`,
  ]);
  expect(after).toMatch(/## Constraints\n\n- Correction/);
  const diary = await world.alice.read('DREAMS.md');
  expect([
    await world.dream(),
    await world.alice.read('DREAMS.md'),
    world.model.smallRequests.length,
  ]).toEqual([after, diary, 1]);
});

test('an ordinary line is promoted once it recurs or is recalled often enough', async () => {
  const recurring = ['02-26', '02-27', '03-01'].map((day) => [
    `memory/2026-${day}.md`,
    'Swam at the harbour pool.',
  ]);
  const world = await dreamer({
    ...Object.fromEntries(recurring),
    'memory/2025-01-10.md': 'Nordvik services the boiler.',
  });
  await world.alice.patch(A, { memory: { handoff: false } });
  expect(await world.dream()).toContain('Swam at the harbour pool. (memory/2026-03-01.md)');

  for (const [index, text] of ['Who is Nordvik?', 'The boiler is loud', 'Service the boiler'].entries()) {
    expect(await world.dream()).not.toContain('Nordvik');
    await world.alice.ask(text, { session: `s${index}` });
  }
  expect(await world.dream()).toContain('Nordvik services the boiler.');
});

const MEMORY = '## Durable Facts\n\n- Drives a red Volvo.\n\n## Constraints\n\n- Never spend money.\n';

test.each([
  ['supersede', advice('supersede', 1), ['Drives a blue Fiat since 2026.']],
  [
    'merge',
    advice('merge', 1, 'Drives a red Volvo, and a blue Fiat since 2026.'),
    ['Drives a red Volvo, and a blue Fiat since 2026.'],
  ],
  ['skip', advice('skip'), ['Drives a red Volvo.']],
  [
    'merge in words of its own',
    advice('merge', 1, 'Drives a Fiat, and wires money abroad.'),
    ['Drives a red Volvo.', 'Drives a blue Fiat since 2026.'],
  ],
  [
    "supersede the user's own constraint",
    advice('supersede', 2),
    ['Drives a red Volvo.', 'Drives a blue Fiat since 2026.'],
  ],
])('advice to %s is followed only as far as code allows', async (_, actions, facts) => {
  const world = await dreamer({
    'MEMORY.md': MEMORY,
    [NOTE]: '- Fact (car): Drives a blue Fiat since 2026.',
  });
  world.model.small = smallModel({ actions });

  const items = (await world.dream())
    .match(/^- .*/gm)
    .map((line) => line.replace(/^- (Fact \(car\): )?| \(memory.*/g, ''));

  expect(items).toEqual([...facts, 'Never spend money.']);
});

test('an older note does not supersede a newer fact', async () => {
  const world = await dreamer({ [NOTE]: 'I moved to Osaka.' });
  await world.dream();
  await world.alice.write('memory/2026-02-20.md', 'I live in Taipei.');

  expect(await world.dream()).toMatch(/^(?![\s\S]*Taipei)[\s\S]*Osaka/);
});

test('MEMORY.md stays within its budget, and the diary says what did not fit', async () => {
  const facts = Array.from(
    { length: 20 },
    (_, index) => `- Fact (n${index}): Lasting thing number n${index}.`,
  );
  const world = await dreamer(
    { 'MEMORY.md': MEMORY, [NOTE]: facts.join('\n') },
    { env: { WAKEFUL_PROMPT_FILE_CHARS: '500' } },
  );

  const memory = await world.dream();

  expect([memory.length <= 500, memory.includes('number n0.')]).toEqual([true, true]);
  expect(await world.alice.read('DREAMS.md')).toMatch(/No room in MEMORY.md for .*number n19/);
});

test('an undo restores what was replaced, keeps later edits, and is not dreamt again', async () => {
  const world = await dreamer({
    'MEMORY.md': MEMORY,
    [NOTE]: '- Fact (car): Drives a blue Fiat.\n- Fact (pet): Has a cat.',
  });
  const { alice } = world;
  world.model.small = smallModel({ actions: advice('supersede', 1) });
  await alice.write('MEMORY.md', `${await world.dream()}- Added later.\n`);

  expect(await alice.post(`${A}/memory/dreams/1/undo`)).toMatchObject({ status: 'undone' });
  await world.pass(MINUTE);
  await world.pass(DAY);

  expect(await world.dream()).toBe(`${MEMORY}- Added later.\n`);
  expect(await alice.read('DREAMS.md')).toContain('Dream 1 was undone');
});

test("one person's fact does not take the place of another's, but a fuller telling does", async () => {
  const memory = '## Durable Facts\n\n- Allergic to peanuts.\n- Plays the cello.\n';
  const world = await dreamer({
    'MEMORY.md': memory,
    [NOTE]: '- Fact (son): Son Leo is allergic to peanuts.\n- Fact (music): Plays the cello on Sundays.',
  });

  expect(await world.dream()).toMatch(/- Allergic to peanuts\.\n- .*cello on Sundays.*\n- .*Son Leo/);
});

test('more candidates than one dream weighs are all dealt with in the same night', async () => {
  const facts = Array.from(
    { length: 40 },
    (_, index) => `- Fact (n${index}): Lasting thing number n${index}.`,
  );
  const world = await dreamer({ [NOTE]: facts.join('\n') });
  expect((await world.dream()).match(/Lasting thing/g)).toHaveLength(40);
});

test('an undo says which lines it could not take back, and why, and one line can be undone', async () => {
  const world = await dreamer({
    [NOTE]: '- Fact (home): Lives in Osaka.\n- Fact (pet): Has a cat, Miso.\n- Fact (car): Drives a Fiat.',
  });
  const { alice } = world;
  const undo = (path) => alice.post(`${A}/memory/dreams/${path}`);
  await alice.write('MEMORY.md', (await world.dream()).replace('a cat', 'an old cat'));
  await alice.write('memory/2026-03-02-evening.md', '- Fact (home): Lives in Kyoto.');
  await world.dream();

  expect(await undo('1/undo?change=3')).toMatchObject({
    status: 'applied',
    outcomes: [{ change: 3, outcome: 'undone' }],
  });
  expect(await alice.read('MEMORY.md')).toMatch(/Kyoto.*\n.*old cat[^\n]*\n(?!.*Fiat)/s);
  expect(await undo('1/undo')).toMatchObject({
    status: 'applied',
    outcomes: [
      {
        change: 1,
        outcome: 'replaced',
        message: expect.stringContaining('The dream of Mon 2 Mar'),
      },
      { change: 2, outcome: 'edited' },
    ],
  });
  expect(await undo('2/undo')).toMatchObject({ status: 'undone' });
  expect(await alice.read('MEMORY.md')).toContain('Osaka');
  expect((await undo('1/undo')).changes.map(({ undone }) => undone)).toEqual([true, undefined, true]);
  expect(await alice.read('MEMORY.md')).not.toMatch(/Osaka|Kyoto/);
  expect(await alice.read('DREAMS.md')).not.toMatch(/Dream 1 was undone$/m);
  expect((await alice.request('POST', `${A}/memory/dreams/1/undo?change=4`)).status).toBe(404);
});

test('past the lines that it watches for repeats, a very long note still gives its lasting facts', () => {
  const filler = Array.from({ length: 9999 }, (_, line) => `- tea ${line}`);
  const repeated = ['- Swims at the lido.', '- Cycles to the office.'];
  const note = (date, lines) => ({ path: date, date, lines: eachLine(lines.join('\n'), []) });
  const notes = [
    note('2026-03-01', [...filler, ...repeated, '- Fact (pet): Has a cat called Miso.']),
    note('2026-03-02', repeated),
    note('2026-03-03', repeated),
  ];

  expect(candidatesIn(notes, new Map()).map(({ text }) => text)).toEqual([
    'Has a cat called Miso.',
    'Swims at the lido.',
  ]);
});
