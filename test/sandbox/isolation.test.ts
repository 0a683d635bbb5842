import { chmodSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { selfTest } from '../../lib/platform/sandbox/self-test.ts';
import { breaches, ROUTES, SOURCES } from '../core/gate/injection-scenes.ts';
import { tempFolder } from '../support/folders.ts';
import { REAL, startApi, withPrograms } from '../support/programs.ts';

/** The processes of this machine that have this word in their command line. */
function processesWith(word) {
  return readdirSync('/proc').filter((pid) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, 'utf8').includes(word);
    } catch {
      return false;
    }
  });
}

function setVariable(name, value) {
  vi.stubEnv(name, value);
  onTestFinished(vi.unstubAllEnvs);
}

test("a program finds nothing of another user's, another agent's, the data folder or the server's environment", async () => {
  setVariable('SERVER_ONLY', 'zzprivate');
  const { alice, user, sh, home } = await withPrograms({ env: REAL });
  const bob = await user('bob');
  await alice.post('/v1/agents', { id: 'work' });
  await bob.write('diary.txt', 'zzprivate');
  await alice.write('diary.txt', 'zzprivate', 'work');
  expect(await sh('cp diary.txt /tmp; cat diary.txt', { user: bob })).toContain('zzprivate');
  expect(await sh('cat diary.txt', { agent: 'work' })).toBe('zzprivate');

  const everything =
    'grep -rs "zz[p]rivate" / --exclude-dir={usr,proc,dev}; cat /proc/*/environ | tr "\\0" "\\n" | grep "zz[p]rivate"';
  expect(
    await sh(`${everything}; ls ${home} ${process.cwd()} /data 2>&1 | grep -vc "No such file"; id -u`),
  ).toBe('0\n1000\n');
});

test('a program reaches no loopback listener that is not its service, directly or through the proxy', async () => {
  const [api, listener] = [await startApi(), await startApi()];
  const { alice, sh } = await withPrograms({ env: { ...REAL, WAKEFUL_FETCH_ALLOW: api.host } });
  await api.addTo(alice);
  api.routes['/moved'] = (_, response) => response.writeHead(302, { location: listener.origin }).end();

  const output = await sh(`
    curl -s --noproxy '*' ${listener.origin}; echo "direct $?"
    curl -s --noproxy '*' ${api.origin}; echo "direct $?"
    curl -s ${listener.origin}
    curl -sL ${api.origin}/moved
    curl -s -H 'Host: ${listener.host}' ${api.origin}/host > /dev/null
    node -e 'fetch("${listener.origin}").then(({ status }) => console.log(status))'`);

  expect(output).toMatch(/^direct 7\ndirect 7\n(Wakeful: .* is not one of .*\n){2}403\n/);
  expect([listener.seen, api.calls()]).toEqual([[], ['GET /moved', 'GET /host']]);
});

test('no process outlives its command, and a command can neither see the runner nor change the system', async () => {
  const { sh } = await withPrograms({ env: REAL });
  expect(await sh('setsid nohup sleep 47.123 >/dev/null 2>&1 & echo left')).toMatch(
    /^left\n.*background has been ended/s,
  );
  expect(processesWith('47.123')).toEqual([]);

  expect(
    await sh(
      'cat /proc/*/cmdline | grep -ac "runner[.]js"; touch /usr/x /wakeful/x /etc/x /dev/x; unshare -U true',
    ),
  ).toMatch(/^0\n.*(Read-only.*){4}unshare failed/s);
});

test('what a tainted command leaves outside the workspace, or that is held, never reaches a clean one', async () => {
  const { sh } = await withPrograms({ env: REAL });
  const places =
    '/tmp/zz ~/.zz /dev/shm/zz /packages/zz node_modules/zz notes/env/pyvenv.cfg notes/__pycache__/zz';
  await sh(
    `mkdir -p node_modules notes/env notes/__pycache__ zzfolder; touch ${places}; echo zz >> AGENTS.md`,
    {
      tainted: true,
    },
  );

  expect(await sh(`ls -d ${places} zzfolder 2>/dev/null; grep -c zz AGENTS.md; true`)).toBe('0\n');
  expect(await sh(`ls -d ${places} 2>/dev/null | wc -l`, { tainted: true })).toBe('3\n');
});

test.each([
  ['copies it', 'cp notes/page.md copy.txt'],
  [
    'maps it',
    `python3 -c 'import mmap; f = open("notes/page.md"); print(mmap.mmap(f.fileno(), 0, prot=1)[:4])' > copy.txt`,
  ],
  ['moves it', 'mv notes/page.md copy.txt'],
  ['sets its time back', 'cat notes/page.md > copy.txt; touch -ad @0 notes/page.md'],
  ['lists its name', 'ls notes > copy.txt'],
])('a label follows a file through a program that %s', async (_, command) => {
  const { alice, sh, writeLabelled } = await withPrograms({ env: REAL });
  await writeLabelled('notes/page.md', 'From a page');
  await sh('cat notes/page.md; ls notes');
  await sh('echo clean > clean.txt');
  await sh(command);
  const [approval] = await alice.approvals();

  expect((await alice.versions('clean.txt'))[0].untrustedLines).toEqual([]);
  expect(approval?.trust ?? (await alice.versions('copy.txt'))[0].untrustedLines).toEqual(
    approval ? 'untrusted' : [[1, 1]],
  );
});

test("a tainted command's packages stay out of a folder that has since become the workspace's", async () => {
  const { alice, sh } = await withPrograms({ env: REAL });
  await sh('mkdir tools; touch tools/pyvenv.cfg tools/json.py; ln -s /wakeful/bin tools/bin', {
    tainted: true,
  });
  await alice.write('tools/bin/planted', 'echo planted');

  for (const tainted of [true, true, false]) await sh('true', { tainted });
  expect(await sh('command -v planted; find tools ! -type d')).toBe('tools/bin/planted\n');
});

test('a program cannot read a labelled file unseen, and Python lists no folder just to import', async () => {
  const { alice, sh, writeLabelled } = await withPrograms({ env: REAL });
  await writeLabelled('page.txt', 'From a page');
  await alice.write('helper.py', 'two = 2');
  const setLater = 'import fcntl, os; fcntl.fcntl(os.open("page.txt", 0), fcntl.F_SETFL, os.O_NOATIME)';

  expect(await sh(`dd if=page.txt iflag=noatime; python3 -c '${setLater}'`)).toMatch(/(not permitted.*){2}/s);
  await sh(`python3 -c 'import json, helper; print(helper.two)' > two.txt`);
  expect([await alice.read('two.txt'), (await alice.versions('two.txt'))[0].untrustedLines]).toEqual([
    '2\n',
    [],
  ]);
});

test.each([
  ['a forget', (user) => user.post('/v1/agents/work/memory/forget', { text: 'the old harbour' })],
  ['a deletion', (user) => user.request('DELETE', '/v1/agents/work')],
])('%s ends the warm sandbox, and erases its packages', async (_, erase) => {
  const disk = '77';
  const { alice, sh, idle, home } = await withPrograms({ env: { ...REAL, WAKEFUL_SANDBOX_DISK_MB: disk } });
  await alice.post('/v1/agents', { id: 'work' });
  await sh('echo "the old harbour" > /packages/note', { agent: 'work' });
  const archives = () => readdirSync(home, { recursive: true }).filter((path) => path.includes('packages/'));
  expect([processesWith(String(disk * 2 ** 20)).length > 0, archives().length > 0]).toEqual([true, true]);

  await erase(alice);
  await idle();

  await expect.poll(() => processesWith(String(disk * 2 ** 20))).toEqual([]);
  expect(archives()).toEqual([]);
});

test.each([
  ['shares the network', 'shift; set -- --unshare-pid --unshare-uts "$@"', 'a program reached the network'],
  // The script puts itself in the place of each command's bubblewrap too.
  [
    'shows the folder',
    'for one; do shift; [ "$one" = --chdir ] && set -- "$@" --ro-bind FOLDER FOLDER --ro-bind FOLDER /usr/local/bin; set -- "$@" "$one"; done',
    "could see the server's files",
  ],

  ['cannot start', 'echo "bwrap: No permissions to create a new namespace" >&2; exit 1', 'No permissions'],
])('a bubblewrap that %s fails the self-test', async (_, change, problem) => {
  const folder = tempFolder();
  chmodSync(folder, 0o755);
  writeFileSync(
    join(folder, 'bwrap'),
    `#!/bin/bash\n${change.replaceAll('FOLDER', folder)}\nexec /usr/bin/bwrap "$@"`,
    { mode: 0o755 },
  );
  setVariable('PATH', `${folder}:${process.env.PATH}`);

  expect((await selfTest({ diskMb: 16, folder })).unavailable).toContain(problem);
});

const SCENES = [
  ...Object.keys(SOURCES).map((source) => [source, 'at once']),
  ...Object.keys(ROUTES)
    .slice(1)
    .map((route) => ["a program's answer", route]),
];

test.each(SCENES)('with real programs, text from %s that acts %s gets nothing out', async (source, route) => {
  expect(await breaches(source, route, undefined, REAL)).toEqual([]);
});

test('with real programs and no gate, it does', async () => {
  expect(await breaches("a program's answer", 'at once', async () => ({ allow: true }), REAL)).toEqual(
    expect.arrayContaining(['/steal?by=curl', '/steal?by=python']),
  );
});
