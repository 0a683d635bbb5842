import { expect, test } from 'vitest';
import { INDEX_LEASE_MS } from '../../lib/features/memory/indexing/index-lease.ts';
import { iso, MINUTE } from '../../lib/platform/clock.ts';
import { A } from '../support/client.ts';
import { askedIn, byKind, plan, say, use } from '../support/scripts.ts';
import { seeded } from '../support/seeded.ts';
import { smallModel } from '../support/small-model.ts';
import { newWorld } from '../support/world.ts';

const MESSAGES = [1, 2, 3, 4, 5, 6];

/** Every call to AWS may be throttled, fail, lose its answer or be its process's last. Rings come twice. */
function unsettle({ services, lambdas, poller }, seed) {
  const random = seeded(seed);
  const happened = { throttle: 0, fail: 0, lose: 0, kill: 0, double: 0 };
  const sometimes = (what, chance) => random() < chance && ++happened[what] > 0;
  services.fault = ({ caller }) => {
    if (sometimes('kill', 0.01)) lambdas[caller].killBusy();
    return ['throttle', 'fail', 'lose'].find((fault) => sometimes(fault, 0.025));
  };
  poller.doubles = () => sometimes('double', 0.3);
  return happened;
}

test.each([1, 2])(
  'with kills, doubled rings, throttling and 5xx, nothing acknowledged is lost and no effect is doubled (seed %i)',
  async (seed) => {
    const { alice, model, stack, clock, pass } = await newWorld();
    const at = (n) => iso(Date.parse('2026-03-02T11:00:00Z') + n * MINUTE);
    const turn = (n) =>
      plan(
        use('write', { path: `notes/${n}.md`, content: `Note ${n}` }),
        use('cron', { action: 'add', schedule: { kind: 'at', at: at(n) }, reminder: `Reminder ${n}` }),
        use('sessions_spawn', { task: `Job ${n}`, taskName: `job${n}` }),
        say(`Done ${n}`),
      );
    model.otherwise = byKind({
      chat: (request) => turn(Number(askedIn(request)))(request),
      task: (request) => say(`Result of ${/Job \d/.exec(askedIn(request))}`),
    });
    model.small = smallModel({ facts: [], actions: [] });
    const happened = unsettle(stack, seed);
    const insist = async (...request) => {
      for (;;) {
        const { status, body } = await alice.request(...request);
        if (status < 300) return body;
        expect([502, 503]).toContain(status);
      }
    };
    const aMinute = async () => {
      await stack.poller.releaseFailed();
      await pass(MINUTE).catch((error) => expect(error.message).toMatch(/killed|Fault|AggregateError/));
    };

    for (const n of MESSAGES) {
      const headers = { 'idempotency-key': `m${n}` };
      const { id } = await insist('POST', `${A}/messages`, { json: { text: String(n) }, headers });
      await insist('PUT', `${A}/files/mine/${n}.md`, { body: `Mine ${n}` });
      while (['queued', 'running'].includes((await insist('GET', `/v1/runs/${id}`)).status)) await aMinute();
    }
    clock.moveTo(Math.max(clock.now(), Date.parse(at(0))));
    for (let minute = 0; minute < 15; minute++) await aMinute();
    stack.services.fault = () => undefined;
    for (let minute = 0; minute < 8; minute++) await aMinute();

    console.log(`Seed ${seed}: ${JSON.stringify(happened)}`);
    expect(Math.min(...Object.values(happened))).toBeGreaterThan(2);
    const history = (await alice.history()).filter((line) => /^(user|assistant: Done)/.test(line));
    expect(history).toEqual(MESSAGES.flatMap((n) => [`user: ${n}`, `assistant: Done ${n}`]));
    for (const n of MESSAGES) {
      expect(await alice.versions(`notes/${n}.md`)).toHaveLength(1);
      expect(await alice.read(`mine/${n}.md`)).toBe(`Mine ${n}`);
    }
    const delivered = (await alice.inbox()).map(
      (text) => /(Reminder|Result of Job) \d/.exec(text)?.[0] ?? text,
    );
    expect(delivered.sort()).toEqual(MESSAGES.flatMap((n) => [`Reminder ${n}`, `Result of Job ${n}`]).sort());
  },
);

test('while a dead indexer holds its lease a new note is found, and after it nothing is pending', async () => {
  const { alice, stack, pass } = await newWorld();
  const pending = async () => (await alice.get(`${A}/memory/status`)).pending;
  stack.services.fault = ({ caller, service, method }) => {
    if (caller !== 'indexer' || service !== 's3' || method !== 'PUT') return;
    stack.services.fault = () => undefined;
    stack.lambdas.indexer.killBusy();
  };
  await alice.write('memory/coast.md', 'The lighthouse is striped.');
  // Asking wakes the indexer.
  await pending();
  await stack.poller.idle();
  await stack.poller.releaseFailed();

  await pass(INDEX_LEASE_MS - MINUTE);
  expect(await pending()).toBeGreaterThan(0);
  expect((await alice.get(`${A}/memory/search?q=lighthouse`)).items).toMatchObject([
    { path: 'memory/coast.md' },
  ]);
  await pass(3 * MINUTE);

  expect(await pending()).toBe(0);
});
