import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tempFolder } from '../support/folders.ts';
import { startServer, usingModel } from '../support/processes.ts';
import { KEY, startApi } from '../support/programs.ts';
import { resultsOf, startModel, use } from '../support/scripts.ts';
import { reportStory } from './report-story.ts';

async function serving() {
  const [api, model, home] = [await startApi({ tls: true }), await startModel(), tempFolder()];
  const server = await startServer({
    ...usingModel(model),
    WAKEFUL_HOME: home,
    WAKEFUL_DEV_CLOCK: '2026-03-02T09:00:00Z',
    WAKEFUL_FETCH_ALLOW: api.host,
    NODE_EXTRA_CA_CERTS: api.authority,
  });
  return { api, model, home, server, user: server.me };
}

test('an imported daily job reads an API with a key, and its chart and spreadsheet reach the inbox', async () => {
  const { home, server, user, ...rest } = await serving();
  await reportStory({
    ...rest,
    user,
    cli: { WAKEFUL_HOME: home },
    pass: (advanceMs) => user.post('/dev/clock', { advanceMs }),
    logs: () => server.stdout + server.stderr,
  });

  const files = readdirSync(home, { recursive: true }).map((path) => join(home, path));
  expect(files.filter((path) => statSync(path).isFile() && readFileSync(path).includes(KEY))).toEqual([]);
  expect(server.stdout).toContain('real ones, in a bubblewrap sandbox');
});

test("HTTPS works unchanged for curl, git, Python's urllib and requests, and Node's fetch and https", async () => {
  const { api, model, user } = await serving();
  await api.addTo(user);
  const python = `import os, requests, urllib.request as u
headers = {"Authorization": "Bearer " + os.environ["API_KEY"]}
print(u.urlopen(u.Request("${api.origin}/urllib", headers=headers)).status, requests.get("${api.origin}/requests", headers=headers).status_code)`;
  const node = `const headers = { authorization: "Bearer " + process.env.API_KEY };
fetch("${api.origin}/fetch", { headers }).then(() => require("https").get("${api.origin}/https", { headers }, (one) => one.resume()))`;
  const bearer = '"Authorization: Bearer $API_KEY"';
  model.will(
    use('bash', {
      command: `curl -sSfo /dev/null -H ${bearer} ${api.origin}/curl; python3 -c '${python}'; node -e '${node}'; git -c http.extraHeader=${bearer} ls-remote ${api.origin}/git &>/dev/null; true`,
    }),
  );
  await user.ask('Go');

  expect(resultsOf(model.requests.at(-1))[0].content).toBe('200 200\n');
  expect([...new Set(api.seen.map(({ url }) => url.split('/')[1]))]).toEqual([
    'curl',
    'urllib',
    'requests',
    'fetch',
    'https',
    'git',
  ]);
  expect(new Set(api.seen.map(({ authorization }) => authorization))).toEqual(new Set([`Bearer ${KEY}`]));
});
