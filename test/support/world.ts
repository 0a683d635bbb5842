import { join } from 'node:path';
import { expect, inject } from 'vitest';
import { FEATURES } from '../../lib/app.ts';
import { createApp } from '../../lib/core/create-app.ts';
import { readSettings } from '../../lib/core/runs/settings.ts';
import { createServer } from '../../lib/http/server.ts';
import { anthropicModel } from '../../lib/model/anthropic.ts';
import { HOUR, MINUTE } from '../../lib/platform/clock.ts';
import { signLocalToken } from '../../lib/platform/local/local-identity.ts';
import { userScope } from '../../lib/platform/user-scope.ts';
import { clientOf } from './client.ts';
import { intercepted } from './faults.ts';
import { startModel } from './scripts.ts';
import { newStorage } from './storage.ts';

/**
 * The whole product in this process, on the platform under test, with a scripted model and a simulated clock.
 * `features` adds to the app and `without` takes from it, by name. `around` intercepts storage calls, `deadline` changes what each worker is given, and `inProcess` keeps it out of the rehearsal.
 */
export async function newWorld(options = {}) {
  const {
    env = {},
    features = [],
    without = [],
    around,
    gate,
    deadline = (given) => given,
    working = true,
  } = options;
  // On AWS, a test that does not reach into the process is served by the real bundles.
  const isRehearsed = inject('assembly') && Object.keys(options).every((name) => name === 'env');
  const rehearsed = isRehearsed && (await (await import('./rehearsed-world.ts')).rehearsedParts(env));
  const model = rehearsed ? rehearsed.model : await startModel();
  const storage = rehearsed ? { home: '', ...rehearsed } : await newStorage(env);
  const { home, clock, logs } = storage;
  model.now = () => clock.now();
  const world = {
    model,
    home,
    clock,
    logs,
    features: [...FEATURES.filter(({ name }) => !without.includes(name)), ...features],
    workspaceFolder: join(home, 'users/alice/agents/main/workspace'),
    fetch: (path, init) => world.api.request(path, init),
    user: async (id) => clientOf(world.fetch, await signLocalToken(home, id, 1)),
    scope: (id = 'alice') => userScope(world.platform, id),

    /** A new process on the same storage. */
    async restart({ working: startWorking = true, beforeStart } = {}) {
      const running = await storage.open(beforeStart);
      world.platform = around ? intercepted(running.platform, around) : running.platform;
      const settings = readSettings({
        WAKEFUL_RETRY_BASE_MS: '1',
        WAKEFUL_RECALL_MS: '30000',
        WAKEFUL_RATE_LIMIT: 'off',
        ...env,
      });
      world.app = createApp(world.platform, settings, world.features, gate);
      world.api = await createServer(world.platform, world.features, {
        maxHoldMs: 50_000,
        settings,
        sharesRateLimit: !world.platform.exclusive,
      });
      world.worker = world.app.worker(
        anthropicModel({ get: (name) => world.key ?? running.platform.secrets.get(name) }, model.url),
      );
      world.idle = running.idle;
      world.nextDue = running.nextDue;
      world.takeTimers = running.takeTimers;
      world.variables = running.variables;
      world.startWorking = () => running.consume((ring, given) => world.worker(ring, deadline(given)));
      if (startWorking) world.startWorking();
      if (world.platform.exclusive) await world.app.resume();
    },

    /** Kills the process wherever it is, and starts another. */
    async kill(fuse, downMs = 0) {
      fuse.blown = true;
      await world.restart({
        beforeStart() {
          fuse.mend();
          clock.moveTo(clock.now() + downMs);
        },
      });
    },

    /** Lets time pass in steps, doing at each what has fallen due. */
    async passHours(hours) {
      for (const minutes of [1, 10, 5, 30, 14]) await world.pass(minutes * MINUTE);
      for (let hour = 1; hour < hours; hour++) await world.pass(HOUR);
    },

    /** Waits until every write is indexed, and returns the status. */
    async indexed(user = world.alice, agent = 'main') {
      await expect
        .poll(() =>
          world.idle().then(async () => (await user.get(`/v1/agents/${agent}/memory/status`)).pending),
        )
        .toBe(0);
      await world.idle();
      return user.get(`/v1/agents/${agent}/memory/status`);
    },

    /** Lets time pass, then does all that has fallen due. */
    async pass(ms) {
      await world.idle();
      clock.moveTo(clock.now() + ms);
      for (const timer of await world.takeTimers()) await world.deliverTimer(timer);
      await world.app.sweep();
      await world.idle();
    },

    deliverTimer: (timer) => world.app.answerTimer(timer),

    /** Lets time pass as it does for a server that is running: each thing happens at its own time. */
    async live(ms) {
      const end = clock.now() + ms;
      await world.idle();
      for (let due = await world.nextDue(); due <= end; due = await world.nextDue())
        await world.pass(Math.max(0, due - clock.now()));
      clock.moveTo(end);
    },
  };
  if (rehearsed) Object.assign(world, rehearsed);
  else await world.restart({ working });
  world.alice = await world.user('alice');
  return world;
}
