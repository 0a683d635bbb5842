import { randomUUID } from 'node:crypto';
import { SecretsManager } from '@aws-sdk/client-secrets-manager';
import { expect, inject } from 'vitest';
import { deploy } from '../../support/deployment.ts';

/** The story's server, from a synthesized stack, in the rehearsal. `webhook` is where Telegram was told to send updates. */
export async function serverOnAws(from, { now, webhook, surroundings: { bot, env } }) {
  const { ARN } = await new SecretsManager({ endpoint: inject('moto') }).createSecret({
    Name: randomUUID(),
    SecretString: bot.token,
  });
  let time = now;
  const stack = await deploy(
    { ...env, WAKEFUL_TELEGRAM_TOKEN_SECRET: ARN },
    { from, polling: true, clock: { now: () => time } },
  );
  // The default tenant has no bot. This grant saves synthesizing one that has.
  for (const grants of Object.values(stack.grants))
    grants.push({ action: 'secretsmanager:GetSecretValue', resource: ARN });

  const server = {
    stack,
    webhook,
    /** The events of timers that an earlier deployment armed, each with its time. */
    inheritedTimers: [],
    me: await stack.user('me'),
    kill: () => stack.stop(),
    errors: () => stack.logs.filter(({ level, event }) => level === 'error' || event === 'index.damaged'),
    async pass(ms) {
      await stack.poller.idle();
      time += ms;
      const due = server.inheritedTimers.filter(({ at }) => at <= time);
      server.inheritedTimers = server.inheritedTimers.filter(({ at }) => at > time);
      for (const { timer } of due) await stack.lambdas.schedule.invoke(timer);
      await stack.fireTimers();
      await stack.lambdas.heartbeat.invoke({});
      await stack.poller.idle();
    },
    async takeUpdate(update) {
      const { status } = await stack.fetcher(server.webhook.path, {
        method: 'POST',
        headers: {
          'content-type': 'application/json',
          'x-telegram-bot-api-secret-token': server.webhook.secret,
        },
        body: JSON.stringify(update),
      });
      expect(status).toBeLessThan(300);
    },
  };
  return server;
}
