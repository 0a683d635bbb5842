import { utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { DAY } from '../../lib/platform/clock.ts';
import { editedSinceLastLook } from '../../lib/platform/local/outside-edits.ts';
import { folderWith } from '../support/command-client.ts';

test('after an upgrade, a file that was not edited counts as saved, once', async () => {
  // The released server left this mark empty.
  const home = folderWith({ 'last-look': '', 'users/me/agents/main/workspace/heartbeat.md': '- Mail' });
  const lookLongAfterTheEdit = async () => {
    const later = new Date(Date.now() + DAY);
    utimesSync(join(home, 'last-look'), later, later);
    const found = [];
    for await (const one of editedSinceLastLook(home, 'HEARTBEAT.md')) found.push(one);
    return found;
  };

  expect(await lookLongAfterTheEdit()).toEqual([{ user: 'me', agent: 'main' }]);
  expect(await lookLongAfterTheEdit()).toEqual([]);
});
