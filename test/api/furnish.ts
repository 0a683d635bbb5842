import { newBrowser } from '../support/browser.ts';

const A = '/v1/agents/main';
const PATH = 'notes/sample.md';

const COMMITMENT = {
  id: 'sample',
  session: 'main',
  kind: 'open_loop',
  text: 'The dentist',
  followUp: 'How was the dentist?',
  confidence: 1,
  status: 'pending',
  trust: 'trusted',
  dueAt: '2099-01-01T00:00:00.000Z',
  expiresAt: '2099-02-01T00:00:00.000Z',
  createdAt: '2026-01-01T00:00:00.000Z',
};

/** Gives a user one of everything. An id is under its parameter's name or, if that is `id`, under its collection's. */
export async function furnish(client, token, mockUrl) {
  const [agent, query] = ['main', { wait: 20 }];
  const post = (what, json, more) => client.call(`POST /v1/agents/{agent}/${what}`, { agent, json, ...more });
  const made = async (...given) => (await post(...given)).id;
  const first = async (path, field = 'id') => (await client.call(`GET ${path}`)).items[0][field];

  const forget = await made('memory/forget', { text: 'nothing whatever' });
  await client.call('POST /v1/agents', { json: { id: 'other' } });
  for (const route of [`PUT ${A}/files/${PATH}`, `PUT /v1/skills/${PATH}`])
    await client.call(route, { body: '- The lighthouse is striped.\n' });
  await client.call(`PATCH ${A}/trust`, { json: { levels: { tasks: 'confirm' } } });
  const run = await made('messages', { text: 'add task Paint the lighthouse' }, { query });
  await made('messages', { text: 'X-API-Key: sample-key-1' }, { query });
  await post('import/commitments', { items: [COMMITMENT] });
  await client.call(`PUT ${A}/files/HEARTBEAT.md`, { body: '- Water the plants at 09:00\n' });
  await post('doctor', {}, { query });
  const hook = await post('hooks', { name: 'Sample' });
  const { device } = newBrowser(`${mockUrl}/push`);
  const ids = {
    agent,
    to: 'other',
    // The admin API suspends and erases, so it has a user of its own.
    user: 'administered',
    session: 'main',
    path: PATH,
    part: '0',
    channel: 'telegram',
    dreams: '1',
    forget,
    runs: run,
    hooks: hook.id,
    address: hook.path.split('/').at(-1),
    version: await first(`${A}/versions/${PATH}`),
    approvals: await first('/v1/approvals'),
    groupId: await first('/v1/approvals', 'groupId'),
    commitments: await first(`${A}/commitments`),
    tasks: await made('tasks', { title: 'Sample' }),
    schedules: await made('schedules', { schedule: { kind: 'cron', expr: '0 9 1 1 *' }, reminder: 'Sample' }),
    grants: await made('grants', { tool: 'write', fixed: { path: PATH } }),
    connectors: await made('connectors', { id: 'mail', url: `${mockUrl}/mcp`, auth: { kind: 'oauth' } }),
    services: await made('services', {
      id: 'sample',
      origin: mockUrl,
      access: 'read',
      secret: { name: 'SAMPLE_KEY', value: 'sample-key' },
    }),
    // The offline model asks for no service, so no request has this id.
    requests: '0'.repeat(32),
    // Nor does it propose another reading of the checklist.
    proposals: '0'.repeat(12),
    items: await first(`${A}/heartbeat`),
    keys: await first(`${A}/pasted-keys`),
    transplants: await made('transplants', { to: 'other', subject: 'lighthouse' }, { query }),
    uploads: await client.upload(Buffer.from('x')),
    devices: (await client.call('POST /v1/devices', { json: device })).id,
  };
  return { token, ids, hookSecret: hook.secret, keys: device.subscription.keys };
}
