import { describe, expect, test } from 'vitest';
import { pinned, RELEASES } from './pinned.ts';
import { apiLosses, observeApi } from './surface/api.ts';
import { commandLosses, observeCommands } from './surface/commands.ts';
import { observeExports } from './surface/exports.ts';
import { lostNames } from './surface/lost-names.ts';
import { schemaLosses } from './surface/schema-losses.ts';
import { observeSettings } from './surface/stack.ts';
import { checkedVariables, refusalOf, variablesInCommand } from './surface/variables.ts';

describe.each(RELEASES)('nothing that %s offered has gone or narrowed', (release) => {
  test('its API', async () => {
    expect(apiLosses(pinned(release, 'openapi'), await observeApi('.'))).toEqual([]);
  });

  test('its commands and flags', async () => {
    expect(commandLosses(pinned(release, 'commands'), await observeCommands('.'))).toEqual([]);
  });

  test("its package's exports", async () => {
    expect(lostNames(pinned(release, 'exports'), await observeExports('.'))).toEqual([]);
  });

  test("the fields of a tenant's settings", async () => {
    const [was, now] = [pinned(release, 'tenant-settings'), await observeSettings('.')];

    expect(schemaLosses(was, now, { side: 'input', at: 'settings' })).toEqual([]);
  });

  test('its variables, their choices and their ranges', async () => {
    const { inCommand, checked, accepted } = pinned(release, 'variables');

    expect(lostNames(inCommand, variablesInCommand('.'))).toEqual([]);
    expect(lostNames(checked, await checkedVariables('.', Object.keys(checked)))).toEqual([]);
    for (const variables of accepted) expect(await refusalOf('.', variables)).toBeUndefined();
  });
});
