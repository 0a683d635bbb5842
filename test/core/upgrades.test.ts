import { readdirSync } from 'node:fs';
import { extract } from 'tar';
import { expect, onTestFinished, test } from 'vitest';
import { FEATURES } from '../../lib/app.ts';
import { recordsIn } from '../../lib/core/lifecycle/hooks.ts';
import { withCore } from '../../lib/core/parts.ts';
import { groupIdOf } from '../../lib/core/questions/approvals.ts';
import { realClock } from '../../lib/platform/clock.ts';
import { openLocalPlatform } from '../../lib/platform/local/local-platform.ts';
import { openEnvelope } from '../../lib/platform/record-type.ts';
import { tempFolder } from '../support/folders.ts';

const TYPES = new Map(recordsIn(withCore(FEATURES)).map((type) => [type.name, type]));
const fromFormat1 = (type, value) => openEnvelope(TYPES.get(type), { type, format: 1, value });

const leavesOf = (value) =>
  typeof value === 'object' && value !== null ? Object.values(value).flatMap(leavesOf) : [value];

const RELEASED = readdirSync('test/releases', { recursive: true }).filter((name) => name.endsWith('.tar.gz'));

test.each(RELEASED)('every record in %s opens with all the values that it had', async (name) => {
  const home = tempFolder();
  await extract({ file: `test/releases/${name}`, cwd: home });
  const environment = { WAKEFUL_EMBEDDINGS: 'off' };
  const platform = openLocalPlatform({ home, clock: realClock, log: () => undefined, environment });
  onTestFinished(() => platform.close());
  const rows = await platform.table.range('user/me', { prefix: '' });
  const stored = rows.map(({ data }) => JSON.parse(data)).filter(({ blob }) => !blob);

  for (const { type, value } of stored)
    expect(leavesOf(fromFormat1(type, value)), type).toEqual(expect.arrayContaining(leavesOf(value)));
  expect(stored.map(({ type }) => type)).toEqual(
    expect.arrayContaining(['run', 'said', 'entry', 'head', 'mail', 'card', 'approval']),
  );
});

const replyTo = { agent: 'main', session: 'trip' };
const errand = { replyTo, purse: 'run_1', agents: ['main'] };
const origin = { replyTo, budgetGroup: 'run_1', agents: ['main'] };
const photo = { path: 'attachments/a.png', type: 'image/png', size: 1, pages: 1, sha256: 'x' };
const parts = [{ kind: 'text', text: 'Look' }];

test('a forwarded message with a photo keeps its label and its file in the journal', () => {
  const rest = { kind: 'message', notes: [], changedFiles: [], removedFiles: [], trust: 'untrusted' };
  const old = { ...rest, runId: 'run_1', text: 'Look', textTrust: 'untrusted', attachments: [photo] };

  expect(fromFormat1('entry', old)).toEqual({
    ...rest,
    message: {
      id: 'run_1',
      author: 'user',
      parts: [...parts, { kind: 'file', file: photo }],
      trust: 'untrusted',
    },
  });
});

test("a background run's mail and its turn keep the budget group", () => {
  const mail = {
    kind: 'message',
    ...replyTo,
    position: 1,
    runId: 'run_2',
    steers: false,
    cancelRequested: false,
  };
  const usage = {
    inputTokens: 0,
    outputTokens: 0,
    cacheReadTokens: 0,
    cacheWriteTokens: 0,
    modelCalls: 0,
    costUsd: 0,
  };
  const progress = {
    steps: 0,
    failures: 0,
    retryAt: null,
    remedies: [],
    compaction: null,
    outcome: null,
    notices: [],
  };
  const turn = { runs: [{ id: 'run_2', position: 1 }], startedAt: 0, ...progress, usage, model: null };
  const head = {
    leaseUntil: null,
    fruitlessClaims: 0,
    epoch: null,
    eventCount: 0,
    streamed: false,
    heard: 1,
  };

  expect(fromFormat1('mail', { ...mail, errand })).toEqual({ ...mail, origin });
  expect(fromFormat1('head', { ...head, turn: { ...turn, errand } })).toEqual({
    ...head,
    turn: { ...turn, origin, locale: { language: null, timezone: 'UTC' } },
  });
});

test.each([
  [4, { session: 'trip', after: 4 }],
  [null, null],
])('an approval that was asked after position %s waits as %j', (askedAfter, question) => {
  const call = {
    id: 'a',
    status: 'pending',
    tool: 'delete',
    input: {},
    reason: '',
    diff: null,
    fingerprint: '',
  };
  const from = {
    request: '',
    trust: 'trusted',
    runId: 'run_1',
    place: replyTo,
    awaited: false,
    byChat: true,
  };
  const approval = { ...call, ...from, result: null, createdAt: 0, expiresAt: 1 };

  expect(fromFormat1('approval', { ...approval, errand, askedAfter })).toEqual({
    ...approval,
    groupId: groupIdOf('run_1'),
    origin,
    question,
  });
});

test('a message that was in the outbox, or on its way to a chat service, is still to be sent', () => {
  const unsent = { ...replyTo, kind: 'reminder', trust: 'trusted', wanted: true };
  const relay = { ...replyTo, channel: 'telegram', done: 1, unsure: false, failures: 0, notBefore: 0 };
  const message = { id: expect.any(String), author: 'assistant', parts };

  expect(fromFormat1('parcel', { ...unsent, text: 'Look' })).toEqual({ ...unsent, ...message });
  expect(
    fromFormat1('relay', { ...relay, message: { text: 'Look', verbatim: true, approval: 'a' } }),
  ).toEqual({
    ...relay,
    message: { ...message, trust: 'untrusted', verbatim: true, approval: 'a' },
  });
});
