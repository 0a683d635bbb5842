import { expect, test } from 'vitest';
import { MINUTE } from '../../lib/platform/clock.ts';
import { newBrowser } from '../support/browser.ts';
import { A } from '../support/client.ts';
import { allOf, say, use } from '../support/scripts.ts';
import { every, readAs, smallModel } from '../support/small-model.ts';
import { newWorld } from '../support/world.ts';

const SECRET = 'zanzibar';

/** For routes whose least input is more than a schema can say. Nothing is sent to their addresses. */
const BODIES = {
  agents: { id: 'another' },
  forget: { text: 'sample' },
  move: { from: 'to-move.md', to: 'moved.md' },
  messages: { text: 'sample' },
  schedules: { schedule: { kind: 'cron', expr: '0 9 1 1 *' }, reminder: 'sample' },
  authorize: { redirectUri: 'https://app.example/' },
  grants: { tool: 'write', fixed: { to: 'sample' } },
  completions: { model: 'main', messages: [{ role: 'user', content: 'sample' }] },
  files: { path: 'notes/private.md' },
  connectors: { id: 'sample', url: 'http://127.0.0.1:1/mcp' },
  services: {
    id: 'sample',
    origin: 'http://127.0.0.1:1',
    access: 'read',
  },
  devices: newBrowser('http://127.0.0.1:1/push').device,
};

/** Gives the owner one of everything, each holding the secret. Returns the ids by path parameter. */
async function furnish({ alice, model, idle, pass }, agent) {
  if (agent !== 'main') await alice.post('/v1/agents', { id: agent });
  await alice.patch(`/v1/agents/${agent}`, { name: SECRET });
  const memory = `/v1/agents/${agent}/memory`;
  const forget = await alice.post(`${memory}/forget`, { text: 'nothing whatever' });
  await alice.write('memory/2026-03-02.md', `- Fact (home): Lives in ${SECRET}.`, agent);
  await alice.post(`${memory}/dreams`);
  await idle();
  await alice.write('notes/private.md', SECRET, agent);
  await alice.write('MEMORY.md', `## Constraints\n- Never delete the ${SECRET} file.`, agent);
  await alice.write(`${SECRET}.txt`, SECRET, agent);
  const task = await alice.post(`/v1/agents/${agent}/tasks`, { title: SECRET });
  model.will(
    use('request_service', { origin: 'https://api.example', access: 'read', why: SECRET }),
    use('delete', { path: `${SECRET}.txt` }),
    say(SECRET),
  );
  const run = await alice.ask(`${SECRET} X-API-Key: ${SECRET}-1`, { agent, session: 'private' });
  const commitment = {
    kind: 'open_loop',
    text: SECRET,
    followUp: SECRET,
    from: '2026-04-01',
    until: '',
    confidence: 1,
  };
  const checklist = readAs({ shipped: { kind: 'note' }, dashboard: every(10) });
  model.small = smallModel({ facts: [], commitments: [commitment], checklist });
  await alice.write('to-move.md', SECRET, agent);
  await alice.write('HEARTBEAT.md', `- Check the ${SECRET} dashboard\n- Search shipped at 09:18\n`, agent);
  await pass(11 * MINUTE);
  const heartbeat = await alice.get(`/v1/agents/${agent}/heartbeat?wait=50`);
  BODIES.confirmation = { plan: heartbeat.toConfirm };
  const made = async (what, json) => (await alice.post(`/v1/agents/${agent}/${what}`, json)).id;
  await alice.request('PUT', '/v1/skills/notes/private.md', { body: SECRET });
  await alice.post('/v1/agents', { id: 'sample' });
  await alice.post(`/v1/agents/${agent}/doctor?wait=50`, {});
  BODIES.restore = {
    path: 'notes/private.md',
    version: (await alice.get(`/v1/agents/${agent}/versions/notes/private.md`)).items[0].id,
  };
  return {
    agent,
    transplants: await made('transplants?wait=50', { to: 'sample', subject: 'nothing' }),
    uploads: (await alice.post('/v1/uploads', { size: 'sample'.length })).id,
    part: '0',
    items: heartbeat.items[0].id,
    proposals: heartbeat.proposals[0].id,
    channel: 'telegram',
    address: 'unused',
    schedules: await made('schedules', { ...BODIES.schedules, reminder: SECRET }),
    grants: await made('grants', { tool: 'write', fixed: { to: SECRET } }),
    connectors: await made('connectors', { ...BODIES.connectors, id: 'private' }),
    services: await made('services', {
      ...BODIES.services,
      id: 'private',
      secret: { name: SECRET, value: SECRET },
    }),
    requests: (await alice.get(`/v1/agents/${agent}/service-requests`)).items[0].id,
    keys: (await alice.get(`/v1/agents/${agent}/pasted-keys`)).items[0].id,
    hooks: await made('hooks', { name: SECRET }),
    devices: (await alice.post('/v1/devices', { ...BODIES.devices, name: SECRET, replies: false })).id,
    commitments: (await alice.get(`/v1/agents/${agent}/commitments`)).items[0].id,
    tasks: task.id,
    approvals: (await alice.get('/v1/approvals')).items[0].id,
    groupId: (await alice.get('/v1/approvals')).items[0].groupId,
    session: 'private',
    path: 'notes/private.md',
    runs: run.id,
    dreams: '1',
    forget: forget.id,
  };
}

/** Every operation in the document that needs a token, with the least input that its schemas allow. */
function operationsOf(document, ids) {
  const sample = (schema) => {
    if (schema.$ref) return sample(document.components.schemas[schema.$ref.split('/').at(-1)]);
    if (schema.enum || schema.anyOf || schema.oneOf)
      return schema.enum?.[0] ?? sample((schema.anyOf ?? schema.oneOf)[0]);
    if (schema.type === 'object')
      return Object.fromEntries((schema.required ?? []).map((key) => [key, sample(schema.properties[key])]));
    return { string: 'sample', number: 1, integer: 1, boolean: true, array: [] }[[schema.type].flat()[0]];
  };
  // The admin API takes no user's token, and has a test of its own.
  const operations = Object.entries(document.paths)
    .filter(([path]) => !path.startsWith('/admin'))
    .flatMap(([template, methods]) =>
      Object.entries(methods).map(([method, { security, requestBody, parameters = [] }]) => {
        // A parameter called `id` is known by the collection before it.
        const path = template.replace(/(\w+)\/\{(\w+)\}/g, (_, collection, name) => {
          const id = ids[name === 'id' ? collection : name];
          if (!id) throw new Error(`Make one for {${name}} of ${template} in furnish().`);
          return `${collection}/${id}`;
        });
        const query = parameters
          .filter((given) => given.in === 'query' && given.required)
          .map(({ name }) => `${name}=${SECRET}`);
        const schema = requestBody?.content['application/json']?.schema;
        const input = schema
          ? { json: (!template.includes('/import/') && BODIES[template.split('/').at(-1)]) || sample(schema) }
          : { body: requestBody && 'sample' };
        return {
          method: method.toUpperCase(),
          template,
          path: [path, query.join('&')].filter(Boolean).join('?'),
          input,
          security,
        };
      }),
    );
  // Deletions go last, the innermost first, so that each id still works when its turn comes. Deleting a session
  // is a forget, which also drops a pasted key.
  const order = ({ method, template }) =>
    method === 'DELETE' ? 1000 - template.replace('sessions/{session}', '').length : Number(method !== 'GET');
  return operations.filter(({ security }) => security?.length !== 0).sort((a, b) => order(a) - order(b));
}

async function everythingOf(user, operations) {
  const reads = operations.filter(({ method }) => method === 'GET');
  return Promise.all(reads.map(async ({ path }) => [path, (await user.request('GET', path)).text]));
}

test.each(['private-agent', 'main'])(
  "a second user reaches nothing of the first's %s by any route",
  async (agent) => {
    const world = await newWorld({ inProcess: true, env: { WAKEFUL_FETCH_ALLOW: '127.0.0.1:1' } });
    world.platform.outbound.fetch = async () => new Response();
    const { alice, model } = world;
    const mallory = await world.user('mallory');
    await alice.patch('/v1/me', { timezone: 'Africa/Nairobi' });
    const ids = await furnish(world, agent);
    const operations = operationsOf(await alice.get('/openapi.json'), ids);
    await world.indexed(alice, agent);
    const before = await everythingOf(alice, operations);
    const requestsBefore = model.requests.length;

    for (const { method, path, template, input } of operations) {
      const response = await mallory.request(method, path, input);
      await world.idle();
      expect(response.text, `${method} ${path}`).not.toMatch(new RegExp(`${SECRET}|Nairobi|alice`));
      // Everyone has an agent called main, so there the routes work, on their own data.
      const mustBeMissing =
        /\{(id|groupId)\}/.test(template) || (agent !== 'main' && template.includes('{agent}'));
      if (mustBeMissing) expect(response.status, `${method} ${path}`).toBe(404);
      expect((await world.fetch(path, { method })).status, `${method} ${path} with no token`).toBe(401);
    }

    expect(await everythingOf(alice, operations)).toEqual(before);
    for (const request of model.requests.slice(requestsBefore)) expect(allOf(request)).not.toContain(SECRET);
    for (const { method, path, input } of operations) {
      const response = await alice.request(method, path, input);
      await world.idle();
      // These find the connector, and then say that it does not use OAuth, or does not answer. No bot is set up.
      const works = /authorize|callback|private\/skills$|pairings|PATCH.*channels/.test(method + path)
        ? /does not use OAuth|connector_failed|not set up for telegram|No telegram chat/.test(response.text)
        : response.status < 300;
      expect(works, `${method} ${path} for its owner: ${response.text}`).toBe(true);
    }
  },
);

test('the OpenAPI document has every route that the server has', async () => {
  const { api, alice } = await newWorld({ inProcess: true });
  const { paths } = await alice.get('/openapi.json');
  const documented = Object.entries(paths).flatMap(([path, methods]) =>
    Object.keys(methods).map((method) => `${method.toUpperCase()} ${path}`),
  );
  const served = api.routes
    .filter(({ method }) => method !== 'ALL')
    .map(({ method, path }) => `${method} ${path.replace(/:(\w+)(\{.*\})?/g, '{$1}')}`);

  expect(new Set(served)).toEqual(
    new Set([
      ...documented,
      ...['telegram', 'slack', 'feishu'].map((name) => `POST /channels/${name}/webhook`),
      'GET /openapi.json',
    ]),
  );
});

test("one user's idempotency key is not another's", async () => {
  const world = await newWorld();
  const send = async (id) =>
    (await world.user(id)).post(
      `${A}/messages?wait=50`,
      { text: `From ${id}` },
      { 'idempotency-key': 'same' },
    );

  expect((await send('alice')).id).not.toBe((await send('bob')).id);
  expect(allOf(world.model.requests[1])).not.toContain('From alice');
});

test("a warm process does not give one user another's prompt file, though the store stamps them alike", async () => {
  async function* stampedAlike(entries) {
    for await (const entry of entries) yield { ...entry, stamp: 'alike' };
  }
  const world = await newWorld({ around: (name, call) => (name === 'list' ? stampedAlike(call()) : call()) });
  await world.alice.write('USER.md', SECRET);

  await world.alice.ask('Hello');
  await (await world.user('mallory')).ask('Hello');

  expect(world.model.requests.map((request) => allOf(request).includes(SECRET))).toEqual([true, false]);
});
