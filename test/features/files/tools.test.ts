import { readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { A } from '../../support/client.ts';
import { SAVED_FORMS } from '../../support/saved-forms.ts';
import { editOf, resultsOf, say } from '../../support/scripts.ts';
import { newWorld } from '../../support/world.ts';

const call = (name, input) => ({ name, input });
const read = (path, more) => call('read', { path, ...more });
const write = (path, content) => call('write', { path, content });
const refused = (words) => expect.stringMatching(new RegExp(`^ERROR [\\s\\S]*${words}`));

/** Runs a turn, one step for each call; a function runs between steps. Returns what the model was told. */
async function turn({ alice, model }, ...steps) {
  let between = () => {};
  for (const step of steps) {
    const before = between;
    between = typeof step === 'function' ? step : () => {};
    if (typeof step !== 'function')
      model.will(() => Promise.resolve(before()).then(() => ({ tools: [step] })));
  }
  model.will(say('Done.'));
  expect(await alice.ask('Go')).toMatchObject({ status: 'succeeded' });
  const results = resultsOf(model.requests.at(-1)).map(({ content, is_error }) =>
    is_error ? `ERROR ${content}` : content,
  );
  return results.slice(-steps.filter((step) => typeof step !== 'function').length);
}

test('the agent makes folders, lists them, reads in parts and deletes', async () => {
  const world = await newWorld();

  const results = await turn(
    world,
    write('./trips/2026/rome.md', 'one\ntwo\nthree\n'),
    call('ls', { path: 'trips/' }),
    call('ls', { path: 'trips/2026' }),
    read('trips/2026/rome.md', { offset: 2, limit: 1 }),
    call('delete', { path: 'trips/2026/rome.md' }),
    call('ls', { path: 'trips' }),
  );

  expect(results).toEqual([
    'Saved trips/2026/rome.md.',
    'trips/2026/',
    'trips/2026/rome.md (14 bytes)',
    'two\n\n[Lines 2 to 2 of 3. Read on from line 3.]',
    'Deleted trips/2026/rome.md.',
    refused('no folder trips'),
  ]);
});

test.each([
  ['write', write('a.md', 'mine')],
  ['delete', call('delete', { path: 'a.md' })],
  ['edit', editOf('a.md', 'original', 'mine')],
])('%s over a file that changed since the run read it is a conflict', async (_, change) => {
  const world = await newWorld();
  await world.alice.write('a.md', 'original');

  const results = await turn(world, read('a.md'), () => world.alice.write('a.md', 'theirs'), change);

  expect(results[1]).toEqual(refused('Conflict: a.md has changed'));
  expect(await world.alice.read('a.md')).toBe('theirs');
});

test('a prompt file counts as seen, until it changes; reading it again clears the conflict', async () => {
  const world = await newWorld();
  const inEditor = () => writeFileSync(join(world.workspaceFolder, 'USER.md'), 'theirs');
  await world.alice.write('USER.md', 'original');

  const results = await turn(
    world,
    write('USER.md', '1'),
    inEditor,
    write('USER.md', '2'),
    read('USER.md'),
    write('USER.md', '3'),
  );

  expect(results).toEqual(['Saved USER.md.', refused('Conflict'), 'theirs', 'Saved USER.md.']);
});

test('an edit keeps a change made elsewhere in the file, which still guards against a blind write', async () => {
  const world = await newWorld();
  await world.alice.write('a.md', 'top\nbottom');
  const theirs = () => world.alice.write('a.md', 'top\nbottom\ntheirs');

  const results = await turn(
    world,
    read('a.md'),
    theirs,
    editOf('a.md', 'top', 'mine'),
    write('a.md', 'mine\nbottom'),
  );

  expect(results.slice(1)).toEqual(['Saved a.md.', refused('Conflict')]);
  expect(await world.alice.read('a.md')).toBe('mine\nbottom\ntheirs');
});

test('a file that was never seen, or seen truncated, is not overwritten, unless it is an untouched template', async () => {
  const world = await newWorld();
  await world.alice.write('a.md', 'precious');
  await world.alice.write('MEMORY.md', 'long\n'.repeat(5000));

  const results = await turn(
    world,
    write('a.md', 'x'),
    write('MEMORY.md', 'x'),
    write('HEARTBEAT.md', '- [ ] Call back'),
  );

  expect(results).toEqual([refused('have not read it'), refused('have not read it'), 'Saved HEARTBEAT.md.']);
});

test('a write that would put a prompt file over budget is refused with advice; one that shrinks it is not', async () => {
  const world = await newWorld({
    env: { WAKEFUL_PROMPT_FILE_CHARS: '2000', WAKEFUL_PROMPT_TOTAL_CHARS: '6000' },
  });
  await world.alice.write('AGENTS.md', `cut me ${'x'.repeat(3000)}`);

  const results = await turn(
    world,
    write('memory.md', 'x'.repeat(2001)),
    write('MEMORY.md', 'x'.repeat(2000)),
    write('USER.md', 'x'.repeat(1500)),
    editOf('AGENTS.md', 'cut me', 'cut me more'),
    editOf('AGENTS.md', 'cut me ', ''),
    write('notes/MEMORY.md', 'x'.repeat(9000)),
  );

  expect(results).toEqual([
    refused('2001 characters, over its budget of 2000.*Condense'),
    'Saved MEMORY.md.',
    refused('Condense'),
    refused('Condense'),
    'Saved AGENTS.md.',
    'Saved notes/MEMORY.md.',
  ]);
});

test('a standard file in another letter case is the one that is edited', async () => {
  const world = await newWorld();
  await world.alice.remove('MEMORY.md');
  await world.alice.write('memory.md', 'old');

  expect(await turn(world, write('MEMORY.md', 'new'))).toEqual(['Saved memory.md.']);
  expect((await world.alice.get(`${A}/files`)).items.filter(({ path }) => /memory/i.test(path))).toEqual([
    { path: 'memory.md', size: 3 },
  ]);
});

test.each(Object.entries(SAVED_FORMS))(
  'a file saved with %s is read clean, and edited in its own form',
  async (_, save) => {
    const world = await newWorld();
    await world.alice.write('a.md', save('杭州\nold\nlines\nend\n'));

    const [text] = await turn(world, read('a.md'), editOf('a.md', 'old\nlines', '$& né\nwer\nlines'));

    expect(text).toBe('杭州\nold\nlines\nend');
    expect(await world.alice.bytes('a.md')).toEqual(save('杭州\n$& né\nwer\nlines\nend\n'));
  },
);

test('edits apply all or none, and say which one is at fault', async () => {
  const world = await newWorld();
  await world.alice.write('a.md', 'one two two');
  const edits = (...olds) =>
    call('edit', { path: 'a.md', edits: olds.map((oldText) => ({ oldText, newText: '' })) });

  expect(await turn(world, edits('one', 'three'), edits('two'))).toEqual([
    refused('edit 2 is not in the file'),
    refused('more than once'),
  ]);
  expect(await world.alice.read('a.md')).toBe('one two two');
});

test('huge, empty and binary files each get a bounded answer that says what it is', async () => {
  const world = await newWorld();
  await world.alice.write('line.md', '🙂'.repeat(100_000));
  await world.alice.write('empty.md', '');
  await world.alice.write(
    'photo.png',
    Buffer.from('89504e470d0a1a0a0000000d49484452000000010000000108060000001f15c489', 'hex'),
  );

  const [line, ...rest] = await turn(
    world,
    read('line.md'),
    read('empty.md'),
    read('photo.png'),
    read('none.md'),
  );

  expect(line).toMatch(/^(🙂){25000}… \[150000 more characters\]$/u);
  expect(rest).toEqual(['empty.md is empty.', refused('picture is damaged'), refused('no file none.md')]);
});

test('no tool leaves the workspace', async () => {
  const world = await newWorld();
  await world.alice.get(A);
  const outside = join(world.home, 'outside.md');
  writeFileSync(outside, 'Outside');
  symlinkSync(world.home, join(world.workspaceFolder, 'link'));

  for (const path of ['../../../../../outside.md', outside, '%2e%2e%2foutside.md', 'link/outside.md']) {
    const results = await turn(
      world,
      read(path),
      write(path, 'x'),
      editOf(path, 'O', 'x'),
      call('delete', { path }),
      call('ls', { path }),
    );
    expect(results).toEqual(Array(5).fill(refused('workspace')));
  }
  expect(readFileSync(outside, 'utf8')).toBe('Outside');
});

test('reading part of a file does not allow replacing it, until the rest is read', async () => {
  const world = await newWorld();
  await world.alice.write('a.md', 'one\ntwo\n');

  const results = await turn(
    world,
    read('a.md', { limit: 1 }),
    write('a.md', 'x'),
    read('a.md', { offset: 2 }),
    write('a.md', 'x'),
  );

  expect([results[1], results[3]]).toEqual([refused('have not read it all'), 'Saved a.md.']);
});

test('a read in the same step does not clear a conflict, as the write was composed without it', async () => {
  const { alice, model } = await newWorld();
  model.will(async () => {
    await alice.write('USER.md', 'theirs');
    return { tools: [read('USER.md'), write('USER.md', 'mine')] };
  });
  await alice.ask('Go');
  expect(await alice.read('USER.md')).toBe('theirs');
});
