import { expect } from 'vitest';
import { API_KEY } from '../../support/model-server.ts';
import { serving } from '../built.ts';

/** The story's server, from a built checkout, on a data folder. */
export async function serverOnDisk(root, { home, now, model, surroundings: { bot, env } }) {
  const server = await serving(root, {
    ...env,
    ...bot.env,
    ANTHROPIC_API_KEY: API_KEY,
    ANTHROPIC_BASE_URL: model.url,
    WAKEFUL_HOME: home,
    WAKEFUL_DEV_CLOCK: new Date(now).toISOString(),
  });
  return {
    me: server.me,
    kill: server.kill,
    pass: (advanceMs) => server.me.post('/dev/clock', { advanceMs }),
    errors: () => server.stderr.split('\n').filter((line) => /"level":"error"|index\.damaged/.test(line)),
    async takeUpdate(update) {
      bot.waiting.push(update);
      await expect.poll(() => bot.waiting).toEqual([]);
    },
  };
}
