import { inject } from 'vitest';
import { openAwsPlatform } from '../../lib/platform/aws/aws-platform.ts';
import { SimulatedClock } from '../../lib/platform/clock.ts';
import { deploy, searchAssembly } from './deployment.ts';
import { armedTimers, takeTimers } from './scheduler.ts';
import { MONDAY } from './storage.ts';

/** What a world does, done by the real bundles in the rehearsal, on simulated time. */
export async function rehearsedParts(env) {
  const clock = new SimulatedClock(MONDAY);
  const searchKey = env?.WAKEFUL_SANDBOX === 'auto' ? undefined : env?.WAKEFUL_SEARCH_API_KEY;
  const from = searchKey && (await searchAssembly(searchKey));
  const stack = await deploy(
    { WAKEFUL_EMBEDDINGS: 'off', WAKEFUL_RETRY_BASE_MS: '1', ...env },
    { from, polling: true, clock },
  );
  const { lambdas, poller, variables, model, logs } = stack;
  process.env.AWS_ENDPOINT_URL = inject('moto');
  const platform = openAwsPlatform(variables, () => undefined, clock);
  return {
    ...{ stack, model, clock, logs, platform, variables },
    fetch: stack.fetcher,
    user: stack.user,
    idle: () => poller.idle(),
    app: {
      sweep: () => lambdas.heartbeat.invoke({}),
      answerTimer: (timer) => lambdas.schedule.invoke(timer),
    },
    takeTimers: () => takeTimers(variables, clock.now()),
    async restart() {
      await poller.idle();
      for (const one of Object.values(lambdas)) one.recycle();
    },
    async nextDue() {
      const times = (await armedTimers(variables)).map(({ at }) => at);
      for await (const { partition, key } of platform.table.due(Number.MAX_SAFE_INTEGER))
        times.push((await platform.table.get(partition, key)).dueAt);
      return times.length > 0 ? Math.min(...times) : undefined;
    },
  };
}
