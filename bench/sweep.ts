import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { FEATURES } from '../lib/app.ts';
import { AgentRecord } from '../lib/core/accounts/agents.ts';
import { createApp } from '../lib/core/create-app.ts';
import { InboxRecord, inboxOf } from '../lib/core/outbox/outbox.ts';
import { readSettings } from '../lib/core/runs/settings.ts';
import { draftNew } from '../lib/features/schedules/edit.ts';
import { createServer } from '../lib/http/server.ts';
import { offlineModel } from '../lib/model/offline.ts';
import { DAY, HOUR, pause, SimulatedClock } from '../lib/platform/clock.ts';
import { signLocalToken } from '../lib/platform/local/local-identity.ts';
import { openLocalPlatform } from '../lib/platform/local/local-platform.ts';
import { put } from '../lib/platform/record-type.ts';
import { userScope } from '../lib/platform/user-scope.ts';

/** Every user has a reminder. Those of the first `due` are for the same minute, and the rest for next week. */
async function measure(users: number, due: number) {
  const home = mkdtempSync(join(tmpdir(), 'wakeful-bench-'));
  const clock = new SimulatedClock(Date.parse('2026-03-02T09:00:00Z'));
  const platform = openLocalPlatform({
    home,
    clock,
    environment: { WAKEFUL_EMBEDDINGS: 'off' },
    log: () => undefined,
  });
  for (let index = 0; index < users; index++) {
    const user = userScope(platform, `user${index}`);
    const agent = {
      id: 'main',
      name: 'main',
      createdAt: 0,
      deleting: false,
      forgetting: null,
      generation: '',
      switches: {},
    };
    await user.records.commit([put(AgentRecord, 'agent/main', agent)]);
    const fields = {
      schedule: { kind: 'every' as const, everyMs: index < due ? HOUR : 7 * DAY },
      reminder: 'Stretch',
    };
    const origin = { id: 'one', agent: 'main', session: 'main', trust: 'trusted' as const, createdBy: null };
    await user.records.commit((await draftNew(user, fields, origin)).writes);
  }
  const { table } = platform;
  const [get, range, dueRows] = [table.get.bind(table), table.range.bind(table), table.due.bind(table)];
  let rows = 0;
  table.get = (...args) => get(...args).finally(() => rows++);
  table.range = async (...args) => {
    const found = await range(...args);
    rows += found.length;
    return found;
  };
  table.due = async function* (until) {
    for await (const row of dueRows(until)) {
      rows++;
      yield row;
    }
  };
  const app = createApp(platform, readSettings({}), FEATURES);
  const api = await createServer(platform, FEATURES, {
    maxHoldMs: HOUR,
    settings: readSettings({ WAKEFUL_RATE_LIMIT: 'off' }),
  });
  const headers = {
    authorization: `Bearer ${await signLocalToken(home, 'chatter', 1)}`,
    'content-type': 'application/json',
  };
  const chat = async () => {
    const began = performance.now();
    await api.request('/v1/agents/main/messages?wait=600', {
      method: 'POST',
      headers,
      body: '{"text": "hi"}',
    });
    return performance.now() - began;
  };

  clock.moveTo(clock.now() + HOUR);
  const loaded = due > 1000;
  const turns: number[] = [];
  if (loaded) platform.queue.consume(app.worker(offlineModel));
  if (loaded) await chat();
  const began = performance.now();
  let serving = true;
  const served = app.sweep().then(async () => {
    const read = rows;
    platform.queue.consume(app.worker(offlineModel));
    await platform.queue.idle();
    serving = false;
    return read;
  });
  for (; loaded && serving; await pause(200)) turns.push(await chat());
  const read = await served;
  const seconds = (performance.now() - began) / 1000;

  let delivered = 0;
  for (let index = 0; index < users; index++)
    delivered += (
      await userScope(platform, `user${index}`).records.list(InboxRecord, { prefix: inboxOf('main') })
    ).length;
  await platform.close();
  rmSync(home, { recursive: true });
  turns.sort((a, b) => a - b);
  const chats = loaded
    ? {
        turns: turns.length,
        'median turn, ms': Math.round(turns[turns.length >> 1] ?? 0),
        'slowest, ms': Math.round(turns.at(-1) ?? 0),
      }
    : { 'rows read by the sweep': read };
  return { users, due, delivered, seconds: Number(seconds.toFixed(1)), ...chats };
}

console.table([await measure(1000, 100), await measure(100_000, 100), await measure(10_000, 10_000)]);
