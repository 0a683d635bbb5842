import { expect, test } from 'vitest';
import { tempFolder } from '../support/folders.ts';
import { startServer, wakeful } from '../support/processes.ts';

test('with no API key, a task is handed over in chat, and listed, shown and cancelled by command', async () => {
  const env = { WAKEFUL_HOME: tempFolder() };
  const { me } = await startServer(env);
  const run = (...args) => wakeful(args, env).ended;
  await me.addTask({ title: 'Pay the rent', dueAt: '2030-01-01T12:00Z' });
  await me.ask('in the background: list files');
  await expect.poll(me.inbox).toHaveLength(1);

  const [list, shown, inbox, unknown] = await Promise.all([
    run('tasks', 'list', '--status', 'ready'),
    run('tasks', 'show', 'list files'),
    run('inbox'),
    run('tasks', 'cancel', 'nothing'),
  ]);

  expect(list.stdout).toMatch(
    /^task_\w+ {2}ready {2}pay-the-rent {2}due 2030-01-01 \d\d:\d\d {2}Pay the rent\n$/,
  );
  expect(shown.stdout).toMatch(/Status +succeeded.*Result .*SOUL\.md.*created\n.*running\n/s);
  expect(inbox.stdout).toContain('I’ve finished “list files”');
  expect(unknown).toMatchObject({ code: 1, stderr: 'wakeful: There is no task "nothing".\n' });
  expect(JSON.parse((await run('tasks', 'cancel', 'pay-the-rent', '--json')).stdout).status).toBe(
    'cancelled',
  );
});
