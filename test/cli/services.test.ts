import { expect, test } from 'vitest';
import { A } from '../support/client.ts';
import { tempFolder } from '../support/folders.ts';
import { startOutside } from '../support/outside.ts';
import { startServer, usingModel, wakeful } from '../support/processes.ts';
import { say, startModel, use } from '../support/scripts.ts';

test('services are added, edited, copied and removed, with keys that come from variables', async () => {
  const [model, outside] = [await startModel(), await startOutside()];
  const home = { WAKEFUL_HOME: tempFolder() };
  const { url, me } = await startServer({ ...home, ...usingModel(model), ...outside.env });
  const run = async (line) => {
    const env = { ...home, WAKEFUL_URL: url, GITHUB_TOKEN: 'ghp-secret', OTHER: 'other-secret' };
    const { stdout, stderr } = await wakeful(line.split(' '), env).ended;
    return (stdout + stderr).trim();
  };
  await me.post('/v1/agents', { id: 'work' });
  await me.post(`${A}/connectors`, { id: 'mail', url: `${outside.url}/mcp` });
  model.will(
    use('request_service', { origin: 'https://a.example', access: 'write', why: 'To post.' }),
    say('Asked.'),
  );
  await me.ask('Post it');

  expect(await run('services add hub https://hub.example --secret-from ghp-secret')).toBe(
    'wakeful: --secret-from takes the name of a variable, and that one is not set.',
  );
  expect(
    await run('services add hub https://hub.example --secret-from GITHUB_TOKEN --read-path /graphql'),
  ).toBe('hub  https://hub.example  read  $GITHUB_TOKEN in Authorization  reads by POST: /graphql');
  expect(
    await run('services edit hub --access write --in X-Key --secret-from OTHER --remove-read-paths'),
  ).toBe('hub  https://hub.example  write  $GITHUB_TOKEN in X-Key');
  expect(await run('services copy hub --to work')).toBe('Gave hub to work.');
  expect(await run('connectors copy mail --to work')).toContain('read_mail');
  expect(await run('services remove hub')).toBe('Removed hub.');
  expect(await run('services')).toMatch(
    /^There are no services.*https:\/\/a.example {2}write {2}no key {2}To post.$/s,
  );
  expect(await run('services decline https://a.example/')).toBe('Declined https://a.example.');
  expect(await run('services list --agent work')).toBe(
    'hub  https://hub.example  write  $GITHUB_TOKEN in X-Key',
  );
});
