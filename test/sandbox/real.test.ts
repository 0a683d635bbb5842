import { readdirSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { COMMANDS } from '../../lib/features/shell/programs.ts';
import { testShell } from '../features/shell/both-shells.ts';
import { A } from '../support/client.ts';
import { REAL, withPrograms } from '../support/programs.ts';

testShell(REAL);

test('Python, Node and git run, and the tool says so', async () => {
  const { alice, sh, model } = await withPrograms({ env: REAL });
  await alice.write('data/é 苹果.csv', 'pear,2\nfig,3\n');
  await alice.write(
    'sum.py',
    '#!/usr/bin/env python3\nimport csv, sys\nprint(sum(int(row[1]) for row in csv.reader(open(sys.argv[1]))))\n',
  );

  expect(
    await sh(
      `./sum.py data/*.csv; python -c 'print(1)'; node -e 'require("fs").writeFileSync("b.bin", Buffer.from([0, 255]))'`,
    ),
  ).toBe('5\n1\n\n[Changed: b.bin]');
  expect(await alice.bytes('b.bin')).toEqual(Buffer.from([0, 255]));

  expect(model.requests[0].tools.find(({ name }) => name === 'bash').description).toMatch(
    /python3, node, git.*matplotlib.*Nothing can be installed/,
  );
});

test('a Git repository works from one command to the next, and in a new sandbox', async () => {
  const world = await withPrograms({ env: REAL });
  await world.sh('git init -qb main project');
  await world.sh('cd project; echo a > a.txt; git add .; git commit -qm First; git gc -q');
  await world.restart();
  expect(await world.sh('cd project; git log --format=%s; git diff')).toMatch(
    /^First\n(\n\[Changed: project\/.git\/index\])?$/,
  );
});

test('the habits of shell scripts work, or their cause is named', async () => {
  const { alice, sh } = await withPrograms({ env: REAL });
  await alice.write('windows.sh', 'echo hi\r\n\r\n');
  await alice.write('stamp', '');

  expect(await sh('set -e; echo out > /dev/stdout; echo warn > /dev/stderr')).toBe('out\n\nwarn\n');
  expect(await sh('exec > >(tee run.log); echo done')).toBe('done\n\n[Changed: run.log]');
  expect(await sh('touch stamp; chmod +x run.log')).toBe('[Changed: stamp]');
  expect(await sh('bash windows.sh')).toContain('Windows line ends');
  expect(await sh('mkdir ~/.cache; touch ~/.cache/a ~/.openclaw/seen.json')).toBe(
    '[Not kept (outside the workspace): /home/agent/.openclaw/seen.json]',
  );
});

test('megabytes of held changes are all stored on approval, and leave nothing behind', async () => {
  const { alice, sh, approve, live, home } = await withPrograms({ env: REAL });
  await sh(
    'for name in a b c; do head -c 2000000 /dev/urandom > $name.bin; done; cksum *.bin > sums; echo x >> SOUL.md',
    { tainted: true },
  );
  expect(await alice.read('a.bin')).toBeUndefined();
  await approve();
  expect(await sh('cksum *.bin | diff - sums && ls *.bin')).toBe('a.bin\nb.bin\nc.bin\n');

  await live(3_600_000);
  expect(readdirSync(home, { recursive: true }).filter((path) => path.includes('/command/'))).toEqual([]);
});

test('a virtual environment is known by what it holds, and not by its name', async () => {
  const world = await withPrograms({ env: REAL });
  const making =
    'python3 -m venv --without-pip env; mkdir -p notes/venv; echo a > notes/venv/how.py; python3 -m py_compile notes/venv/how.py';
  expect(await world.sh(making)).toBe('[Changed: notes/venv/how.py]');
  await world.restart();
  expect(await world.sh(`env/bin/python -c 'import sys; print(sys.prefix)'`)).toBe('/workspace/env\n');
});

test('every command of the simulated shell is there, and one that the system lacks is simulated', async () => {
  const { alice, sh } = await withPrograms({ env: REAL });
  await alice.write('data/a.json', '{"name":"苹果"}');
  const simulated = (name) => `node /wakeful/runner-fallback.js ${name}`;

  expect(
    await sh(`for name in ${COMMANDS.join(' ')}; do command -v $name >/dev/null || echo $name; done`),
  ).toBe('(no output)');
  expect(
    await sh(
      `${simulated('jq')} -r .name < data/a.json; ${simulated('rg')} -l 苹果 data; ${simulated('tree')} data`,
    ),
  ).toMatch(/^苹果\ndata\/a.json\ndata\n.* a.json/);
});

test('a warm sandbox is sent only what changed, however it was changed', async () => {
  const loaded = [];
  const around = (name, call, [key]) => (name !== 'get' || loaded.push(key)) && call();
  const { alice, sh, workspaceFolder } = await withPrograms({ env: REAL, around });
  for (const name of ['a', 'b', 'c', 'd']) await alice.write(`${name}.dat`, name);
  // The second command has the files' settled stamps.
  await sh('sleep 0.1');
  await sh('true');
  await alice.write('b.dat', 'B');
  await alice.remove('c.dat');
  writeFileSync(`${workspaceFolder}/d.dat`, 'D');
  loaded.length = 0;

  expect(await sh('cat *.dat')).toBe('aBD');
  expect(loaded.filter((key) => key.endsWith('.dat')).sort()).toEqual(['b.dat', 'd.dat']);
});

test('moves, swaps and a file that becomes a folder are stored as they were made', async () => {
  const { alice, sh } = await withPrograms({ env: REAL });
  for (const path of ['one/x', 'two/x', 'thing']) await alice.write(path, path);

  await sh(
    'mv one t && mv two one && mv t two && mv thing t && mkdir thing && mv t thing/inner && touch SOUL.md',
  );
  expect(await Promise.all(['one/x', 'two/x', 'thing/inner'].map((path) => alice.read(path)))).toEqual([
    'two/x',
    'one/x',
    'thing',
  ]);
  expect(await sh('cat one/x thing/inner; mkdir empty')).toBe(
    'two/xthing\n[Not kept (the workspace holds no empty folders): empty]',
  );
  expect(await alice.versions('SOUL.md')).toHaveLength(1);
});

test('a script may replace its own output, and the model may not replace what it has not read', async () => {
  const { alice, sh } = await withPrograms({ env: REAL });
  await alice.write('report.md', 'Old');
  await alice.write('plan.md', 'Mine');
  await alice.write('job.py', 'open("report.md", "w").write("New")');

  expect(await sh('python3 job.py')).toBe('[Changed: report.md]');
  expect(await sh('echo Newer > report.md')).toBe('[Changed: report.md]');
  expect(await sh('echo Gone > plan.md')).toContain('you have not read it');
  expect(await sh('cat plan.md')).toBe('Mine');
});

test('the seconds are in the usage, and past the cap the simulated shell serves', async () => {
  const { alice, sh, pass } = await withPrograms({ env: { ...REAL, WAKEFUL_SANDBOX_DAILY_SECONDS: '1' } });
  expect(await sh('sleep 5')).toContain('stopped after 1 seconds');
  const { sandbox, items } = await alice.get('/v1/usage');

  expect(sandbox.capSeconds).toBe(1);
  expect(sandbox.seconds).toBeGreaterThanOrEqual(1);
  expect(items.find(({ kind }) => kind === 'sandbox').sandboxSeconds).toBe(sandbox.seconds);
  expect(await sh('echo hi')).toMatch(/^hi\n\n\[This ran in a simulated shell.*used up/);
  await pass(24 * 3_600_000);
  expect(await sh('echo hi')).not.toContain('simulated');
});

test('the doctor runs a script in it', async () => {
  const { alice, idle } = await withPrograms({ env: REAL });
  await alice.post(`${A}/doctor`, {});
  await idle();
  expect((await alice.get(`${A}/doctor`)).findings).toContainEqual(
    expect.objectContaining({ check: 'sandbox', status: 'ok' }),
  );
});
