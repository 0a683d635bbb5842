import { expect, test } from 'vitest';
import { MEANS } from '../../lib/features/files/index.ts';
import { exportTo } from '../../lib/features/transfer/cli/export.ts';
import { addOldPaths } from '../../lib/features/transfer/cli/old-paths.ts';
import { describeReport } from '../../lib/features/transfer/cli/report.ts';
import { A } from '../support/client.ts';
import { commandClient, folderWith, reasonsIn } from '../support/command-client.ts';
import { tempFolder } from '../support/folders.ts';
import { resultsOf, say, systemOf, use } from '../support/scripts.ts';
import { newWorld } from '../support/world.ts';

/** A world whose programs are exactly `means`, whatever this computer has. */
async function importing(means = {}) {
  const given = {
    name: 'means',
    provides: [MEANS.add(async () => means)],
    addedTools: async () => ['chrome/take_snapshot'],
  };
  const world = await newWorld({ without: ['shell'], features: [given] });
  // Whether a temporary folder can be an alias depends on where this computer keeps them.
  const aliases = async (agent = 'main') =>
    (await world.alice.get(`/v1/agents/${agent}/aliases`)).paths.filter(
      (path) => !path.includes('wakeful-test-'),
    );
  return { ...world, ...(await commandClient(world.fetch, world.alice)), aliases };
}

const skill = (name, body, more = '') =>
  `---\nname: ${name}\ndescription: About ${name}\n${more}---\n${body}\n`;
const job = (name, payload, more = {}) => ({
  name,
  schedule: { kind: 'cron', expr: '0 8 * * *' },
  payload: typeof payload === 'string' ? { kind: 'agentTurn', message: payload } : payload,
  ...more,
});
const lacksIn = ({ readiness }) => Object.fromEntries(readiness.map(({ name, lacks }) => [name, lacks]));

const TIDES = {
  'workspace/SOUL.md': 'Be brave.',
  'workspace/skills/tides/SKILL.md': skill('tides', 'Run `python3 {baseDir}/scripts/tides.py`.'),
  'workspace/skills/tides/scripts/tides.py':
    'import api, sys\nsys.path.append("/root/.openclaw/workspace/lib")\nimport shared\n',
  'workspace/lib/shared.py': '',
  'workspace/skills/tides/scripts/api.py':
    'import os, requests\nrequests.get("https://api.tides.test", auth=os.environ["TIDES_KEY"])\n',
  'workspace/skills/tides/scripts/test_tides.py': 'import pytest\n',
  'skills/notes/SKILL.md': skill(
    'notes',
    'Use `take_snapshot` and take notes. For example, `python3 path/to/yours.py`.',
  ),
  'cron/jobs.json': [
    job('Tides', 'Run python3 /Users/sam/.openclaw/workspace/skills/tides/scripts/tides.py and tell me.'),
    job('Lost', 'cd ~/.openclaw/workspace && python3 scripts/gone.py'),
    job('Invoking', '/tides for Dover'),
    job('Plain', 'Wish me a good morning.'),
  ],
};
const LACKS = [
  'It seems to need a Python module that is not installed: requests.',
  'It seems to need a service that has not been added: https://api.tides.test.',
  'It seems to need a variable that no service sets: TIDES_KEY.',
];

test('the report, the lists and the doctor say what each skill and job lacks, until it has it', async () => {
  const means = { programs: ['python3'] };
  const { alice, bring, idle } = await importing(means);
  const tides = async () => (await alice.get(`${A}/skills`)).items.find(({ name }) => name === 'tides');

  const report = await bring(folderWith(TIDES));

  expect(lacksIn(report)).toEqual({
    tides: LACKS,
    notes: [],
    Tides: LACKS,
    Invoking: LACKS,
    Lost: ['It seems to need a file that is not in the workspace: scripts/gone.py.'],
    Plain: [],
  });
  expect(describeReport(report)).toContain('Ready for main: 1 of 2 skills, 1 of 4 schedules');
  expect(await tides()).toMatchObject({ status: 'incomplete', problems: LACKS });
  await alice.post(`${A}/doctor`, {});
  await idle();
  const findings = JSON.stringify(await alice.get(`${A}/doctor`));
  expect(findings).toContain(`skills/tides/SKILL.md: ${LACKS[0]}`);
  expect(findings).toContain('Add the file, or correct its path.');

  Object.assign(means, {
    pythonModules: ['requests'],
    variables: ['TIDES_KEY'],
    origins: ['https://api.tides.test'],
  });
  expect(await tides()).toMatchObject({ status: 'ready', problems: [] });
  expect((await alice.get(`${A}/schedules/Tides?check=true`)).problems).toEqual([]);
  await alice.write('skills/tides/scripts/api.py', 'import httpx\n');
  expect((await tides()).problems).toEqual([expect.stringContaining('httpx')]);
});

test('a skill that lacks what the agent can get is offered, and the model is told as it takes it up', async () => {
  const { alice, bring, model } = await importing({ programs: ['python3', 'npm'] });
  const declaring = (fields) => `metadata: ${JSON.stringify({ openclaw: fields })}\n`;
  await bring(folderWith(TIDES));
  for (const [name, fields] of Object.entries({
    keyed: { requires: { env: ['A_KEY'] } },
    packaged: { requires: { bins: ['acme'] }, install: [{ kind: 'node' }] },
    brewed: { requires: { bins: ['acme'] }, install: [{ kind: 'brew' }] },
    apple: { os: ['darwin'] },
  }))
    await alice.write(`skills/${name}/SKILL.md`, skill(name, 'Steps', declaring(fields)));

  model.will(use('read', { path: '/workspace/skills/tides/SKILL.md' }), say('I need a key.'));
  await alice.ask('Tides?');

  expect(systemOf(model.requests[0]).match(/(?<=About )\w+/g)).toEqual([
    'keyed',
    'packaged',
    'tides',
    'notes',
  ]);
  const [{ content }] = resultsOf(model.requests[1]);
  expect(content).toContain(`{baseDir} is skills/tides. ${LACKS.join(' ')} Install modules with pip.`);
});

test('each agent gets its own old paths, which the tools take and an export keeps', async () => {
  const { alice, aliases, bring, client, model } = await importing();
  const home = folderWith({
    'workspace/SOUL.md': 'Be brave.',
    'workspace/tools/a.py': 'open("/srv/bot/tools/b.py"); open("/opt/other/SOUL.md")',
    'workspace/tools/b.py': '',
    'workspace-finn/tools/a.py': 'print("finn")',
    'cron/jobs.json': [
      job('A', 'Read /Users/sam/.openclaw/workspace/x.md and ~/.openclaw/workspace-finn/tools/a.py'),
      job('B', 'Run ~/clawd/tools/a.py'),
    ],
  });

  await bring(home);

  const own = ['/Users/sam/.openclaw/workspace', '/home/agent/clawd', '/srv/bot'];
  expect(await aliases()).toEqual(own);
  expect(await aliases('finn')).toEqual(['/home/agent/.openclaw/workspace-finn']);
  model.will(use('read', { path: '~/clawd/SOUL.md' }), say('Read.'));
  await alice.ask('Go');
  expect(resultsOf(model.requests.at(-1))[0].content).toBe('Be brave.');

  const folder = tempFolder();
  await exportTo(client, 'main', folder);
  await bring(folder, { agent: 'copy' });
  expect(await aliases('copy')).toEqual(own);

  const set = async (...paths) => (await alice.request('PUT', `${A}/aliases`, { json: { paths } })).status;
  expect([await set('/usr/lib'), await set('/a/../b'), await set('/a', '/a/b'), await set('/root')]).toEqual([
    400, 400, 400, 400,
  ]);
  expect(await set('/data/bot')).toBe(200);
  await bring(home);
  expect(await aliases()).toEqual(['/data/bot']);
});

test("the folder that a workspace came from is an alias, and an archive's is not", () => {
  const aliasesFrom = (folder) => {
    const agent = { id: 'main', files: [{ path: 'a.md', file: `${folder}/a.md`, size: 1 }], records: {} };
    addOldPaths({ agents: [agent], personalSkills: [] }, '/tmp/spool');
    return agent.records.aliases.map(({ name }) => name);
  };
  expect(aliasesFrom('/data/my bot')).toEqual(['/data/my bot']);
  expect(aliasesFrom('/tmp/spool/1')).toEqual([]);
});

test("a job that runs a command comes, with the home's scripts that it names and none of its secrets", async () => {
  const { alice, bring } = await importing({ programs: ['python3'] });
  const command = { kind: 'command', argv: ['python3', 'a b.py'], cwd: '~/clawd', env: { KEY: 'hunter2' } };
  const report = await bring(
    folderWith({
      'workspace/SOUL.md': 'Be brave.',
      'scripts/sync.py': 'import helper',
      'scripts/helper.py': '',
      'photos/a.txt': '',
      'logs/a.log': '',
      'cron/jobs.json': [
        job('Command', command, { delivery: { mode: 'announce' } }),
        job('Sync', { kind: 'command', argv: ['sh', '-lc', 'python3 ~/.openclaw/scripts/sync.py'] }),
      ],
    }),
  );

  const { message, deliver } = await alice.get(`${A}/schedules/Command`);
  expect(deliver).toBe('reply');
  expect(message).toContain(`cd ~/clawd || exit\npython3 'a b.py'\n\`\`\``);
  expect(message).not.toContain('hunter2');
  expect(lacksIn(report)).toEqual({ Command: [expect.stringContaining('sets: KEY')], Sync: [] });
  expect((await alice.get(`${A}/schedules/Sync`)).message).toContain(
    '/workspace/openclaw-home/scripts/sync.py',
  );
  expect(reasonsIn(report)).toEqual({
    logs: "It is OpenClaw's own.",
    photos: expect.stringContaining('outside every workspace'),
  });
});

test("a home inside a workspace gives its jobs, and only OpenClaw's own folders are left out as such", async () => {
  const { alice, bring } = await importing();
  const report = await bring(
    folderWith({
      'SOUL.md': 'Be brave.',
      'openclaw.json': '{}',
      'state/prices.json': '1',
      'state/openclaw.sqlite': 'hunter2',
      'browser/scrape.js': '2',
      'browser/openclaw/user-data/Cookies': 'hunter2',
      '.openclaw/cron/jobs.json': [job('Plain', 'Hello')],
      '.openclaw/identity/device.json': 'hunter2',
    }),
  );

  const files = (await alice.get(`${A}/files`)).items.map(({ path }) => path);
  expect(files.filter((path) => path.includes('/'))).toEqual(['browser/scrape.js', 'state/prices.json']);
  expect(await alice.read('SOUL.md')).toBe('Be brave.');
  expect(report.agents.main.schedules).toEqual({ created: 1 });
  expect(reasonsIn(report)).toMatchObject({
    '.openclaw/identity': "It is OpenClaw's own.",
    'browser/openclaw/user-data': "It is OpenClaw's own.",
  });
});

test("a project's AGENTS.md does not hide the home inside it", async () => {
  const { alice, bring } = await importing();
  const report = await bring(
    folderWith({
      'AGENTS.md': 'For coding.',
      'backup/.openclaw/workspace/SOUL.md': 'Be brave.',
      'backup/.openclaw/workspace/USER.md': 'Sam',
    }),
  );
  expect(await alice.read('SOUL.md')).toBe('Be brave.');
  expect(reasonsIn(report)).toEqual({ 'AGENTS.md': expect.stringContaining('outside backup/') });
});

test('nothing that a labelled script names is told to a clean chat, and a huge script is reported as unchecked', async () => {
  const { alice, model } = await importing({ programs: ['python3'] });
  model.will(use('write', { path: 'a.py', content: 'import obey_me' }), say('Saved.'));
  await alice.ask('Save this', { session: 'outside', forwarded: true });
  await alice.write('huge.py', '# Filler\n'.repeat(70_000));
  await alice.write('skills/odd/SKILL.md', skill('odd', 'Run a.py and huge.py.'));

  await alice.ask('/odd');

  const told = JSON.stringify(model.requests.at(-1));
  expect(told).toContain('lines from an outside source: a.py.');
  expect(told).toContain('too large to check: huge.py.');
  expect(told).not.toContain('obey_me');
});
