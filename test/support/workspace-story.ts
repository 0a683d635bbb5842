import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { allOf, editOf, lastMessageOf, resultsOf, say, systemOf, use } from './scripts.ts';

const SAMPLE = {
  'SOUL.md': '---\ntitle: Soul\n---\n\n# Soul\n\nBe brief.\n',
  'MEMORY.md': '# Memory\r\n\r\n- Lives near the harbour.\r\n',
  'memory/2026-03-01.md': '# 2026-03-01\n\nThe boiler service is booked for the 14th.\n',
  'memory/出差 计划.md': '周五去杭州开会\n',
};

/** A small sample, or the folder that `WAKEFUL_TEST_WORKSPACE` names. It needs a note under memory/. */
function workspaceFiles() {
  const folder = process.env.WAKEFUL_TEST_WORKSPACE;
  if (!folder) return SAMPLE;
  const paths = readdirSync(folder, { recursive: true }).filter((path) =>
    statSync(join(folder, path)).isFile(),
  );
  return Object.fromEntries(paths.map((path) => [path, readFileSync(join(folder, path))]));
}

/** A workspace is brought in; a turn reads a note and edits MEMORY.md; later turns see the edit. */
export async function tellWorkspaceStory({ user, model, ask }) {
  const files = workspaceFiles();
  for (const [path, body] of Object.entries(files)) await user.write(path, body);
  const note = Object.keys(files).find((path) => path.startsWith('memory/'));
  const noteLine = String(files[note]).trim().split(/\r?\n/).at(-1);
  const [heading] = (await user.read('MEMORY.md')).split(/\r?\n/);
  const learned = `- From ${note}: ${noteLine}`;

  model.will(
    use('read', { path: note }),
    { tools: [editOf('MEMORY.md', heading, `${heading}\n${learned}`)] },
    say('Noted.'),
  );
  const run = await ask('Read that note and keep what matters.');

  expect(run).toMatchObject({ status: 'succeeded', reply: 'Noted.', notices: [] });
  expect(systemOf(model.requests[0])).toContain(String(files['SOUL.md']).trim());
  expect(resultsOf(model.requests[1])[0].content).toContain(noteLine);
  expect(allOf(model.requests[0])).not.toContain(learned);
  expect(await user.read('MEMORY.md')).toContain(learned);

  await ask('What did you keep?');
  expect(lastMessageOf(model.requests.at(-1))).toContain(learned);
  await ask('What do you know?', { session: 'other' });
  expect(systemOf(model.requests.at(-1))).toContain(learned);
  return run;
}
