import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tempFolder } from '../support/folders.ts';
import { startServer, wakeful } from '../support/processes.ts';

test('with no API key, reminders are set in chat and by command, and a checklist saved from an editor is noticed', async () => {
  const env = { WAKEFUL_HOME: tempFolder(), WAKEFUL_DEV_CLOCK: '2026-03-02T09:00:00Z' };
  const { me } = await startServer(env);
  const run = async (...args) => (await wakeful(args, env).ended).stdout;
  await me.ask('remind me in 5 minutes to stretch');
  expect(await run('schedules', 'add', '--cron', '0 10 * * *', '--reminder', 'Coffee')).toMatch(
    /Next, in UTC:\n {2}Monday 2026-03-02 10:00\n/,
  );
  await me.post('/dev/clock', { advanceMs: 120_000 });
  writeFileSync(join(env.WAKEFUL_HOME, 'users/me/agents/main/workspace/HEARTBEAT.md'), '- Tide at 18:00');

  await me.post('/dev/clock', { advanceMs: 3_600_000 });

  expect(await me.delivered()).toEqual(['03-02T09:05 stretch', '03-02T10:00 Coffee']);
  expect(
    await Promise.all([run('schedules', 'show', 'coffee'), run('heartbeat'), run('commitments', '--all')]),
  ).toEqual([
    expect.stringMatching(/next Tuesday 2026-03-03 10:00.*delivered/s),
    expect.stringMatching(/Next beat +2026-03-02 18:00/),
    'There are no commitments.\n',
  ]);
  expect(await run('heartbeat', 'correct', '1', '--cron', '0 19 * * 1-5', '--tz', 'Europe/Berlin')).toMatch(
    /line 1: weekdays at 19:00 \(Central European Time\); corrected\nA day +I’ll check about once a day/,
  );

  const news = [
    '--every',
    '1d',
    '--name',
    'News',
    '--message',
    'Hello',
    '--deliver',
    'reply',
    '--model',
    'small',
  ];
  await run('schedules', 'add', ...news);
  await me.post('/dev/clock', { advanceMs: 86_400_000 });
  expect(await run('schedules', 'show', 'news')).toMatch(
    /\$0\.\d{4} in 30 days +News\n.*reply is sent to you.*small model.*succeeded +\$0\.\d{4}/s,
  );

  await me.write('list.md', 'Milk');
  const watching = ['schedules', 'add', '--every', '1h', '--name', 'List', '--message', 'Look'];
  const refused = await wakeful([...watching, '--watch', 'read', '--watch-input', '[]'], env).ended;
  expect(refused.stderr).toContain('It must be a JSON object');
  await run(...watching, '--watch-command', 'cat list.md');
  await me.post('/dev/clock', { advanceMs: 3 * 3_600_000 });
  expect(await run('schedules', 'show', 'list')).toMatch(
    /It watches bash \{"command":"cat list.md"\}\.\nLast checked .* with no change: 3\./,
  );
});
