import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parseTenantSettings, readTenantSettings, variablesOf } from '../../infra/tenant-settings.ts';
import { tempFolder } from '../support/folders.ts';

test.each([
  [{ regoin: 'eu-west-1' }, /regoin/],
  [{ region: 'Ireland' }, /region.*eu-west-1/],
  [{ account: 123456789012 }, /account/],
  [{ budgets: { userDailyUsd: '5' } }, /userDailyUsd/],
  [{ models: { effort: 'heroic' } }, /WAKEFUL_EFFORT/],
  [{ push: { contact: 'me' } }, /WAKEFUL_PUSH_CONTACT/],
  [{ variables: { WAKEFUL_RECALL_MS: 'soon' } }, /WAKEFUL_RECALL_MS/],
  [{ identity: { issuer: 'http://id.example.com', audiences: ['a'] } }, /issuer/],
  [{ allowedOrigins: ['https://app.example.com/path'] }, /allowedOrigins/],
  [{ variables: { WAKEFUL_SEARCH_API_KEY: 'secret' } }, /variables/],
  [{ sandbox: true }, /sandbox: must be an object, such as \{\}/],
  [{ sandbox: { memory: 2048 } }, /sandbox.*memory/],
  [{ sandbox: { memoryMb: 3000 } }, /sandbox.memoryMb.*2048/],
  [{ sandbox: { memoryMb: 512, diskMb: 2048 } }, /sandbox.diskMb: must be at most 1024/],
  [{ sandbox: { dailySeconds: -1 } }, /sandbox.dailySeconds/],
  [{ sandbox: { pipIndex: 'pypi.org/simple' } }, /WAKEFUL_PIP_INDEX/],
])('%j is refused by name', (settings, message) => {
  expect(() => parseTenantSettings(settings)).toThrow(message);
});

test('the example reads the same in UTF-16, with CRLF and a comment', () => {
  const file = join(tempFolder(), 'acme.json');
  const text = `\ufeff// Acme\n${readFileSync('tenants/example.json', 'utf8')}`;
  writeFileSync(file, text.replaceAll('\n', '\r\n'), 'utf16le');

  expect(readTenantSettings(file)).toEqual(readTenantSettings('tenants/example.json'));
  expect(variablesOf(readTenantSettings(file))).toMatchObject({ WAKEFUL_TENANT_MONTHLY_USD: '500' });
});
