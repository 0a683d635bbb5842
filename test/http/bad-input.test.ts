import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { signLocalToken } from '../../lib/platform/local/local-identity.ts';
import { A, clientOf } from '../support/client.ts';
import { Fuse } from '../support/faults.ts';
import { tempFolder } from '../support/folders.ts';
import { startServer } from '../support/processes.ts';
import { newWorld } from '../support/world.ts';

const JSON_TYPE = { 'content-type': 'application/json' };
const message = (json) => ['POST', `${A}/messages`, { json }];
const putFile = (path) => ['PUT', `${A}/files/${path}`, { body: 'x' }];

test.each([
  [
    400,
    'malformed_json',
    'not valid JSON',
    ['POST', `${A}/messages`, { body: '{"text":', headers: JSON_TYPE }],
  ],
  [415, 'unsupported_media_type', 'Content-Type', ['POST', `${A}/messages`, { body: '{"text":"Hi"}' }]],
  [400, 'invalid_request', 'txet', message({ text: 'Hi', txet: 'Hi' })],
  [400, 'invalid_request', 'text', message({})],
  [400, 'invalid_request', 'object', message(null)],
  [400, 'invalid_request', 'text: must not be empty', message({ text: '' })],
  [400, 'invalid_request', 'text: must not be empty', message({ text: ' \n' })],
  [413, 'too_large', 'at most 100000 characters', message({ text: 'x'.repeat(100_001) })],
  [413, 'too_large', '4194304 bytes', message({ text: 'x'.repeat(5_000_000) })],
  [400, 'invalid_request', 'session', message({ text: 'Hi', session: '../other' })],
  [400, 'invalid_request', 'wait', ['POST', `${A}/messages?wait=soon`, { json: { text: 'Hi' } }]],
  [404, 'not_found', 'no agent "nobody"', ['POST', '/v1/agents/nobody/messages', { json: { text: 'Hi' } }]],
  [404, 'not_found', 'no session "none"', ['POST', `${A}/sessions/none/reset`]],
  [404, 'not_found', 'no run', ['GET', '/v1/runs/run_none/events']],
  [404, 'not_found', 'no route', ['GET', '/v1/nothing']],
  [400, 'invalid_path', '".."', putFile('..%2F..%2Fescape.md')],
  [400, 'invalid_path', '".."', putFile('%252e%252e%252fescape.md')],
  [400, 'invalid_path', '".."', putFile('a%5C..%5Cescape.md')],
  [400, 'invalid_path', 'absolute', putFile('%2Ftmp%2Fescape.md')],
  [400, 'invalid_path', 'absolute', putFile('/tmp/escape.md')],
  [400, 'invalid_path', 'absolute', putFile('C:%5Cescape.md')],
  [400, 'invalid_path', 'control character', putFile('a%00.md')],
  [400, 'invalid_path', 'control character', putFile('a%0Ab.md')],
  [400, 'invalid_path', '255 bytes', putFile('x'.repeat(256))],
  [400, 'invalid_path', '32 folders', putFile(`${'a/'.repeat(40)}b`)],
  [409, 'path_conflict', 'a file and a folder', putFile('SOUL.md/inside.md')],
  [413, 'too_large', '4194304 bytes', ['PUT', `${A}/files/big`, { body: Buffer.alloc(4 * 1024 * 1024 + 1) }]],
  [
    412,
    'precondition_failed',
    'ETag',
    ['PUT', `${A}/files/SOUL.md`, { body: 'x', headers: { 'if-match': '"old"' } }],
  ],
  [
    412,
    'precondition_failed',
    'ETag',
    ['PUT', `${A}/files/new.md`, { body: 'x', headers: { 'if-match': '*' } }],
  ],
  [
    412,
    'precondition_failed',
    'ETag',
    ['PUT', `${A}/files/SOUL.md`, { body: 'x', headers: { 'if-none-match': '*' } }],
  ],
  [
    412,
    'precondition_failed',
    'ETag',
    ['DELETE', `${A}/files/SOUL.md`, { headers: { 'if-match': '"old"' } }],
  ],
  [400, 'invalid_cursor', 'cursor', ['GET', `${A}/files?cursor=!!`]],
  [400, 'invalid_request', 'limit', ['GET', `${A}/sessions?limit=0`]],
  [400, 'invalid_request', 'IANA', ['PATCH', '/v1/me', { json: { timezone: 'Mars/Olympus' } }]],
  [
    400,
    'invalid_request',
    'quietHours.start',
    ['PATCH', '/v1/me', { json: { quietHours: { start: '8pm', end: '08:00' } } }],
  ],
  [400, 'invalid_request', 'lower-case', ['POST', '/v1/agents', { json: { id: '../up' } }]],
  [400, 'invalid_request', 'one line', ['POST', `${A}/tasks`, { json: { title: 'A', name: 'a\nb' } }]],
  [409, 'already_exists', 'main', ['POST', '/v1/agents', { json: { id: 'main' } }]],
])('%i %s names its cause (%s) and changes nothing', async (status, code, cause, request) => {
  const counter = new Fuse();
  const { alice } = await newWorld({ around: counter.around });
  await alice.get(A);
  counter.writes = 0;

  const response = await alice.request(...request);

  expect(response.body).toMatchObject({
    status,
    code,
    title: expect.any(String),
    detail: expect.stringContaining(cause),
  });
  expect([response.status, response.headers.get('content-type')]).toEqual([
    status,
    'application/problem+json',
  ]);
  expect(counter.writes).toBe(0);
});

const base64 = (json) => Buffer.from(JSON.stringify(json)).toString('base64url');
const asBob = base64({ iss: 'wakeful-local', sub: 'bob', exp: 4_000_000_000 });

test.each([
  ['token_missing', 'no token', () => undefined],
  ['token_invalid', 'nonsense', () => 'nonsense'],
  ['token_expired', 'an expired token', ({ home }) => signLocalToken(home, 'alice', -1)],
  ['token_invalid', "another server's token", () => signLocalToken(tempFolder(), 'alice', 1)],
  [
    'token_invalid',
    'a token with its user changed',
    ({ alice }) => alice.token.replace(/\..*\./, `.${asBob}.`),
  ],
  ['token_invalid', 'an unsigned token', () => `${base64({ alg: 'none' })}.${asBob}.`],
])('%s is the answer to %s', async (code, _, tokenFor) => {
  const counter = new Fuse();
  const world = await newWorld({ around: counter.around });
  counter.writes = 0;

  const response = await clientOf(world.fetch, await tokenFor(world)).request(...message({ text: 'Hi' }));

  expect([response.status, response.body.code, response.headers.get('www-authenticate')]).toEqual([
    401,
    code,
    'Bearer',
  ]);
  expect(counter.writes).toBe(0);
});

test('a session takes 100 waiting messages, and a replay even then', async () => {
  const { alice } = await newWorld({ working: false });
  const send = (key) =>
    alice.request('POST', `${A}/messages`, { json: { text: 'Hi' }, headers: { 'idempotency-key': key } });
  for (let count = 0; count < 100; count++) await send(`key ${count}`);

  expect((await send('one more')).body).toMatchObject({ status: 429, code: 'limit_reached' });
  expect((await send('key 0')).status).toBe(202);
});

test("what Node's own parser refuses is a problem document too", async () => {
  const { url, me } = await startServer({ WAKEFUL_HOME: tempFolder() });
  const socket = connect(new URL(url).port, '127.0.0.1');
  socket.write('GET /healthz HTTP/1.1\r\nHost: a\r\nNot a header\r\n\r\n');

  const [head, body] = (await text(socket)).split('\r\n\r\n');
  await me.get('/v1/me');
  const long = await me.request('GET', `/v1/changes?cursor=${'x'.repeat(20_000)}`);

  expect(head).toMatch(/^HTTP\/1.1 400 .*application\/problem\+json/s);
  expect(JSON.parse(body)).toMatchObject({ status: 400, code: 'invalid_request' });
  expect([long.status, long.body.code]).toEqual([431, 'too_large']);
});

test('the OpenAPI document has no pattern with flags and no open tuple, and describes ranges and streams', async () => {
  const { alice } = await newWorld();
  const {
    text: source,
    body: { paths },
  } = await alice.request('GET', '/openapi.json');

  expect(source.match(/"pattern":"[^"]*\/[a-z]+"|"prefixItems"/g)).toBeNull();
  for (const { get } of [paths['/v1/skills/{path}'], paths['/v1/agents/{agent}/files/{path}']]) {
    expect(get.parameters).toContainEqual(expect.objectContaining({ in: 'header', name: 'range' }));
    expect(get.responses).toHaveProperty('206');
  }
  const { content } = paths['/v1/runs/{id}/events'].get.responses[200];
  expect(content['text/event-stream'].schema.required).toEqual(['id', 'event', 'data']);
});
