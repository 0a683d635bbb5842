import { expect, onTestFinished, test } from 'vitest';
import { shellCommand } from '../../../lib/features/shell/simulated/command-task.ts';
import { withPrograms } from '../../support/programs.ts';

async function withShell(options) {
  const world = await withPrograms(options);
  await world.alice.write('data/a.csv', 'pear,2\n苹果,1\n');
  return world;
}

test('a command reads, writes, moves and deletes in the workspace, with a version for each change', async () => {
  const { alice, sh } = await withShell();
  const picture = Buffer.from([0, 255, 128, 10]);
  await alice.write('p.bin', picture);

  expect(
    await sh('sort -t, -k2 data/a.csv | cut -d, -f1 | tee out/../names.txt; echo \'{"a":1}\' | jq .a'),
  ).toBe('苹果\npear\n1\n\n[Changed: names.txt]');
  await sh(
    'mkdir old && mv data p.bin old/ && sed -i s/pear/plum/ names.txt && echo fig >> names.txt && echo x > /tmp/scratch',
  );

  expect([
    await alice.read('names.txt'),
    await alice.read('data/a.csv'),
    await alice.read('old/data/a.csv'),
  ]).toEqual(['苹果\nplum\nfig\n', undefined, 'pear,2\n苹果,1\n']);
  expect(await alice.bytes('old/p.bin')).toEqual(picture);
  expect(await alice.versions('names.txt')).toHaveLength(2);
});

test('it has no host files, environment or programs', async () => {
  const { sh, home } = await withShell();

  const output = await sh(
    `ls ${home}; cat ../../signing.key; env; for p in wget python3 node ln sqlite3; do $p; done`,
  );

  expect(output.match(/No such file/g)).toHaveLength(2);
  expect(output.match(/not found|not available/g)).toHaveLength(5);
  expect(output).not.toMatch(/AWS_|test-key/);
});

test('a command that runs away is stopped and changes nothing, and long output is cut', async () => {
  const { alice, sh } = await withShell();

  expect(await sh('echo half > half.txt; f() { f; }; f')).toContain('Nothing was changed');
  expect(await sh('x=a; while true; do x=$x$x; done')).toContain('Nothing was changed');
  expect(await sh('seq 1 50000')).toContain('more characters]');
  expect(await sh('touch f{1..1001}')).toContain('the limit is 1000');
  expect([await alice.read('half.txt'), await alice.read('f1')]).toEqual([undefined, undefined]);
});

test("its writes meet the write tool's checks, and the owner's rulings", async () => {
  const { alice, sh } = await withShell();
  await alice.write('.memory/feedback.md', '- Never delete the data folder.');

  expect(await sh('echo new > data/a.csv')).toContain('have not read it');
  expect(await sh('seq 1 9000 >> memory.md; seq 1 9000 >> MEMORY.md')).toMatch(/over its budget/);
  expect(await sh('rm -rf d*')).toContain('Never delete the data folder');
  expect(await alice.read('data/a.csv')).toContain('pear');
});

test('listing and finding load no file', async () => {
  const loaded = [];
  const { sh } = await withShell({ around: (_, call, [key]) => loaded.push(key) && call() });
  loaded.length = 0;

  expect(await sh('ls -l data; find . -name "*.csv" -size +0')).toMatch(/16 .*a\.csv.*\.\/data\/a\.csv/s);
  expect(loaded).not.toContain('data/a.csv');
});

test('a command that is busy inside one tool is stopped at the deadline, and the next one runs', async () => {
  const { alice, sh } = await withShell();
  const rows = (mark) => Array.from({ length: 20_000 }, (_, row) => `${row},${mark}${row}\n`).join('');
  await alice.write('a.csv', rows('a'));
  await alice.write('b.csv', rows('b'));
  const { deadlineMs } = shellCommand;
  const restore = () => void Object.assign(shellCommand, { deadlineMs });
  onTestFinished(restore);

  shellCommand.deadlineMs = 500;
  const output = await sh('echo half > half.txt; diff a.csv b.csv > changes.txt');
  restore();

  expect(output).toBe('The command took more than 0.5 seconds, and was stopped. Nothing was changed.');
  expect([await alice.read('half.txt'), await alice.read('changes.txt')]).toEqual([undefined, undefined]);
  expect(await sh('wc -l < a.csv')).toBe('20000\n');
});

test('a command runs once, and loads only the file that it reads', async () => {
  const loaded = [];
  const { alice, sh } = await withShell({ around: (_, call, [key]) => loaded.push(key) && call() });
  await alice.write('data/b.csv', 'fig,3\n');
  loaded.length = 0;

  expect(await sh('cat data/b.csv data/b.csv')).toBe('fig,3\nfig,3\n');
  expect(loaded.filter((key) => String(key).endsWith('.csv'))).toEqual(['data/b.csv']);
});

test('a change to a large file passes the gate as a small one does', async () => {
  const { alice, sh } = await withShell();
  await alice.patch('/v1/agents/main/trust', { levels: { delete: 'confirm' } });

  expect(await sh('seq 1 20000 > numbers.txt')).toBe('[Changed: numbers.txt]');
  expect(await sh('rm numbers.txt')).toMatch(/^Pending/);
});
