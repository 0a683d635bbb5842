import { expect, test } from 'vitest';
import { A } from '../support/client.ts';
import { KEY, REAL } from '../support/programs.ts';
import { newWatchWorld } from '../support/watching.ts';

test('a watched script reads a service with its key, and neither its progress meter nor its length hides what changed', async () => {
  const { alice, model, outside, watch, checks, shown } = await newWatchWorld({ env: REAL });
  const secret = { name: 'API_KEY', value: KEY };
  await alice.post(`${A}/services`, { id: 'shop', origin: outside.url, access: 'read', secret });
  const keys = [];
  let word = 'Old';
  outside.pages['/stock'] = (request, response) => {
    keys.push(request.headers.authorization);
    response.end(`${'Nails\n'.repeat(9000)}${word}\n${'Screws\n'.repeat(9000)}`);
  };
  await alice.write('scripts/names.py', `ORIGIN = "${outside.url}"\n`);
  await alice.write('scripts/url.py', 'import names\nprint(names.ORIGIN + "/stock")\n');
  const command = 'date +%N >&2; curl -H "Authorization: Bearer $API_KEY" $(python3 scripts/url.py)';
  const schedule = await watch({ tool: 'bash', input: { command } });

  await checks(2);
  expect(await shown(schedule)).toMatchObject({ checks: { unchanged: 2, failing: null }, problems: [] });
  word = 'New';
  await checks();

  expect(await alice.inbox()).toEqual(['New']);
  expect(model.requests).toHaveLength(3);
  expect(keys).toEqual(Array(4).fill(`Bearer ${KEY}`));
  expect((await alice.get(`${A}/audit`)).items.filter(({ tool }) => tool === 'service:shop')).toHaveLength(4);
});
