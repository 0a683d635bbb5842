import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { unzipSync } from 'fflate';
import { expect } from 'vitest';
import { DAY } from '../../lib/platform/clock.ts';
import { A } from '../support/client.ts';
import { tempFolder } from '../support/folders.ts';
import { wakeful } from '../support/processes.ts';
import { KEY } from '../support/programs.ts';
import { byKind, plan, resultsOf, say, use } from '../support/scripts.ts';

const COMMAND = 'python3 ~/.openclaw/workspace/skills/sales/scripts/report.py';

const HOME = (origin) => ({
  'workspace/SOUL.md': 'Be kind.',
  'workspace/skills/sales/SKILL.md':
    '---\nname: sales\ndescription: Chart the sales.\n---\nRun `python3 {baseDir}/scripts/report.py`.',
  'workspace/skills/sales/scripts/report.py': `
import json, os, pathlib, requests, openpyxl
import matplotlib.pyplot as plot

folder = pathlib.Path("/root/.openclaw/workspace/reports")
folder.mkdir(exist_ok=True)
state = folder / "state.json"
runs = json.loads(state.read_text())["runs"] + 1 if state.exists() else 1
answer = requests.get("${origin}/sales", headers={"Authorization": "Bearer " + os.environ["API_KEY"]})
answer.raise_for_status()
sales = answer.json()["sales"]
plot.bar(list(sales), list(sales.values()))
plot.savefig(folder / "sales.png")
book = openpyxl.Workbook()
for row in sales.items():
    book.active.append(row)
book.save(folder / "sales.xlsx")
state.write_text(json.dumps({"runs": runs, "answer": answer.json()}))
print("run", runs, answer.text, answer.headers["x-echo"])
`,
  'cron/jobs.json': JSON.stringify({
    version: 1,
    jobs: [
      {
        id: 'sales',
        name: 'Sales',
        enabled: true,
        schedule: { kind: 'cron', expr: '0 12 * * *' },
        payload: { kind: 'agentTurn', message: `Run \`${COMMAND}\` and send me both files.` },
      },
    ],
  }),
});

/**
 * A daily schedule, imported with its skill, reads an HTTPS API with a key and sends a chart and a spreadsheet. The
 * server must trust `api.authority` and allow `api.host`. `cli` has the variables that lead the command to the server,
 * `pass` lets simulated time pass, and `logs` returns all that the server has logged.
 */
export async function reportStory({ user, model, api, cli, pass, logs }) {
  const [source, exported] = [join(tempFolder(), '.openclaw'), join(tempFolder(), 'export')];
  for (const [path, text] of Object.entries(HOME(api.origin))) {
    mkdirSync(dirname(join(source, path)), { recursive: true });
    writeFileSync(join(source, path), text);
  }
  api.routes['/sales'] = ({ headers: { authorization } }, response) =>
    response
      .writeHead(authorization === `Bearer ${KEY}` ? 200 : 401, { 'x-echo': authorization })
      .end(JSON.stringify({ sales: { pears: 41 + api.seen.length, figs: 7 }, you: authorization }));
  const attach = (name) => ({ name: 'attach', input: { path: `reports/${name}` } });
  const sending = {
    tools: [
      attach('sales.png'),
      attach('sales.xlsx'),
      { name: 'message', input: { message: 'Here are the sales.' } },
    ],
  };
  model.otherwise = byKind({ wake: plan(use('bash', { command: COMMAND }), sending, say('Sent.')) });

  const outputs = [await wakeful(['import', source, '--enable-schedules'], cli).ended];
  outputs.push(
    await wakeful(['services', 'add', 'sales', api.origin, '--secret-from', 'API_KEY'], {
      ...cli,
      API_KEY: KEY,
    }).ended,
  );
  expect(outputs).toMatchObject([{ code: 0 }, { code: 0 }]);
  for (const _ of [1, 2]) await pass(DAY);

  const printed = model.requests.flatMap(resultsOf).map(({ content }) => content);
  expect(printed.join()).toMatch(/run 1 .*"you":"Bearer \S+"} Bearer \S+.*run 2/s);
  const inbox = (await user.get('/v1/inbox?order=asc')).items.filter(({ attachments }) => attachments);
  const files = await Promise.all(
    inbox.flatMap(({ attachments }) => attachments.map(({ path }) => user.bytes(path))),
  );
  const day = [{ name: 'sales.png', mediaType: 'image/png' }, { name: 'sales.xlsx' }];
  expect(inbox).toMatchObject([1, 2].map(() => ({ text: 'Here are the sales.', attachments: day })));
  expect(files[0].toString('latin1', 1, 4)).toBe('PNG');
  const sheets = [files[1], files[3]].map((file) =>
    Buffer.from(unzipSync(file)['xl/worksheets/sheet1.xml']).toString(),
  );
  expect(sheets).toEqual([expect.stringContaining('<v>42</v>'), expect.stringContaining('<v>43</v>')]);
  expect(await user.approvals()).toEqual([]);

  outputs.push(await wakeful(['export', exported], cli).ended);
  const stored = readdirSync(exported, { recursive: true }).map((path) => join(exported, path));
  const texts = stored.filter((path) => statSync(path).isFile()).map((path) => readFileSync(path, 'latin1'));
  const responses = await Promise.all(
    [`${A}/services`, `${A}/audit`, '/v1/inbox', '/v1/usage'].map(user.get),
  );
  expect(texts.join()).toContain('"runs": 2');
  expect(
    JSON.stringify([model.requests, model.smallRequests, await logs(), texts, outputs, responses]),
  ).not.toContain(KEY);
}
