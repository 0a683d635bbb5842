import { expect, test } from 'vitest';
import { REAL, withPrograms } from '../support/programs.ts';

const SMALL = {
  ...REAL,
  WAKEFUL_SANDBOX_MEMORY_MB: '64',
  WAKEFUL_SANDBOX_PROCESSES: '8',
  WAKEFUL_SANDBOX_DISK_MB: '24',
};

// Each amount is bounded, and just past its limit.
test.each([
  ['an endless loop', 'while :; do :; done', /started\n.*after 1 seconds/s, 1],
  ['too many processes', 'for n in $(seq 12); do sleep 20 & done; wait', /more than 8 processes/],
  [
    'too much memory',
    `python3 -c 'import time; held = b"x" * 80_000_000; time.sleep(20)'`,
    /more than 64 MB of memory/,
  ],
  [
    'too much memory in all',
    `for n in 1 2 3; do python3 -c 'import time; held = b"x" * 30_000_000; time.sleep(20)' & done; wait`,
    /64 MB/,
  ],
  ['too much disk', 'head -c 30M /dev/zero > /tmp/big', /filled the sandbox's disk/],
  ['too much disk, in shared memory', 'head -c 30M /dev/zero > /dev/shm/big', /filled the sandbox's disk/],
  ['gigabytes of output', 'yes | head -c 3G', /more characters.*printed more than 16 MiB/s],
  ['100,000 new files', 'seq 100000 | xargs touch', /more than 60000 files/],
  ['too many changes', 'seq 1001 | xargs touch', /the limit is 1000/],
  ['a file that is too large', 'head -c 5M /dev/zero > big.bin', /big.bin would be 5242880 bytes/],
  ['a huge file with no blocks', 'truncate -s 50G big.bin', /big.bin is too large/],
  ['a link in the place of a file', 'ln -sf /etc/passwd kept.txt', /a link in the place of kept.txt/],
  ['a folder that cannot be read', 'mkdir shut; touch shut/a; chmod 0 shut', /cannot be read/],
  ['a name that is not UTF-8', `touch $'\\xff.txt'`, /not UTF-8/],
  ['a name that no workspace takes', `touch $'a\\nb'`, /control character/],
])('%s ends with its cause, and loses nothing', async (_, command, cause, timeoutSeconds) => {
  const { alice, sh } = await withPrograms({ env: SMALL });
  await alice.write('kept.txt', 'Kept');

  const output = await sh(`echo started; echo half > half.txt; ${command}`, { timeoutSeconds });

  expect(output).toMatch(cause);
  expect(output).toContain('Nothing was changed');
  expect(await sh('cat kept.txt; ls *.txt')).toBe('Keptkept.txt\n');
});

test('memory that forks share counts once', async () => {
  const { sh } = await withPrograms({ env: SMALL });
  const script =
    'import multiprocessing as m, time; held = b"x" * 25_000_000; print(len(m.Pool(3).map(time.sleep, [0.3] * 3)))';
  expect(await sh(`python3 -c '${script}'`)).toBe('3\n');
});

test('a link that leaves the workspace is reported, and is neither followed nor kept', async () => {
  const { alice, sh } = await withPrograms({ env: REAL });
  expect(await sh('ln -s /tmp/authority.key key; ln -s / root; mkfifo pipe; echo a > a.txt')).toMatch(
    /Not kept \(the workspace holds no links.*key.*Changed: a.txt\]$/s,
  );
  expect(await alice.read('key')).toBeUndefined();
  expect(await sh('ls key root pipe')).toMatch(/(No such file.*){3}/s);
});

test("one user's endless commands do not hold up another's", async () => {
  const { alice, model, user, sh } = await withPrograms({ env: REAL });
  const runs = [];
  for (const session of ['a', 'b', 'c', 'd', 'e', 'f', 'g', 'h', 'i']) {
    model.will({ tools: [{ name: 'bash', input: { command: 'sleep 50' } }] });
    runs.push(await alice.send('Go', { session }));
    await expect.poll(() => model.requests.length).toBe(runs.length);
  }

  expect(await sh('echo mine', { user: await user('bob') })).toBe('mine\n');
  for (const { id } of runs)
    expect(await alice.post(`/v1/runs/${id}/cancel?wait=50`)).toMatchObject({ status: 'cancelled' });
});
