import { z } from 'zod';
import { agentName } from '../../core/accounts/agent-name.ts';
import { wordsFor } from '../../core/accounts/profile.ts';
import { type DeliveryOutcome, noteDelivery } from '../../core/outbox/outcomes.ts';
import { defineJob, type JobContext, putJob } from '../../core/runs/job.ts';
import { ownedBy } from '../../core/workspace/owned-by.ts';
import { HOUR, MINUTE, SECOND, withDeadline } from '../../platform/clock.ts';
import { Fault } from '../../platform/fault.ts';
import { errorFields } from '../../platform/log.ts';
import type { Notification } from '../../platform/platform.ts';
import { put, recordType, remove, type Stored, unchanged, type Write } from '../../platform/record-type.ts';
import { ports, type UserScope } from '../../platform/user-scope.ts';
import { bodyOf, type PushContent } from './body.ts';
import { type Device, isStillHeld, listDevices, removeDevice } from './devices.ts';
import { PushSettings } from './settings.ts';
import { PushRefused, sendWebPush } from './web-push.ts';

const SEND_MS = 10 * SECOND;

/** A push is given up after the last of these retries. The inbox still has the message. */
const RETRY_DELAYS_MS = [MINUTE, 5 * MINUTE, 30 * MINUTE];

/** A push service may ask for a longer delay, up to this. */
const MAX_DELAY_MS = HOUR;

const Push = z.object({
  agent: z.string(),
  id: z.string(),
  body: z.string(),
  data: z.record(z.string(), z.string()),
  /** The ids of the devices that have yet to get the push. */
  devices: z.array(z.string()),
  failures: z.number(),
});

const pushesOf = (agent: string) => `${ownedBy(agent)}push/`;
export const PushRecord = {
  ...recordType('push', Push, {
    forget: { drop: pushesOf },
    restore: 'drop',
    export: 'none',
    changes: 'none',
  }),
  lane: 'push',
};

export interface Pushed extends PushContent {
  id: string;
  agent: string;
  session: string;
}

/** The writes that queue a push, or that note that the user has no device to notify. */
export async function pushOf(user: UserScope, pushed: Pushed): Promise<Write[]> {
  const { id, agent, session, kind } = pushed;
  const devices = (await listDevices(user)).flatMap(({ value }) =>
    value.replies || kind !== 'reply' ? value.id : [],
  );
  if (devices.length === 0)
    return kind === 'reply'
      ? []
      : noteDelivery(user, { agent, message: id, kind, via: 'push', outcome: 'no_device' });
  const body = bodyOf(pushed, await wordsFor(user));
  const push = { agent, id, body, data: { id, agent, session, kind }, devices, failures: 0 };
  return [putJob(user, PushRecord, pushesOf(agent) + id, push)];
}

export const pushJob = defineJob(
  PushRecord,
  async (context, job) => {
    const { user, workspace } = context;
    const { id, body, data, devices, failures } = job.value;
    const notification = { id, title: await agentName(workspace, await wordsFor(user)), body, data };
    const waiting = (await listDevices(user)).filter(({ value }) => devices.includes(value.id));
    const attempts = await Promise.all(waiting.map((device) => send(context, device, notification)));
    const waits = attempts.map(({ waitMs }) => waitMs);

    const left = waiting.filter((_, index) => waits[index] !== undefined).map(({ value }) => value.id);
    const delay = left.length > 0 ? RETRY_DELAYS_MS[failures] : undefined;
    const requestedDelay = Math.min(MAX_DELAY_MS, Math.max(...waits.map((wait) => wait ?? 0)));
    const again = { ...job.value, devices: left, failures: failures + 1 };
    const noted = attempts.flatMap(({ waitMs: _, outcome, ...attempt }) => {
      const about = { agent: job.value.agent, message: id, kind: data.kind, ...attempt };
      // A reply that was pushed is no news to an operator, and there is one for every turn.
      if (outcome === 'sent' && data.kind === 'reply') return [];
      return noteDelivery(user, {
        ...about,
        outcome: outcome === 'retrying' && delay === undefined ? 'given_up' : outcome,
      });
    });
    await user.records.commit([
      ...noted,
      delay === undefined
        ? remove(job.key)
        : put(PushRecord, job.key, again, {
            expect: unchanged(job),
            dueAt: user.clock.now() + Math.max(delay, requestedDelay),
          }),
    ]);
    return undefined;
  },
  { onRestart: true },
);

/** `waitMs` is the least wait before a retry, if there is to be one. */
type Attempt = Pick<DeliveryOutcome, 'via' | 'device' | 'outcome' | 'why'> & { waitMs?: number };

async function send(
  { user, settings, signal: deadline }: JobContext,
  device: Stored<Device>,
  notification: Notification,
): Promise<Attempt> {
  const { id, address, platform } = device.value;
  const about = { via: platform, device: id };
  const gone = (why: string): Promise<Attempt> =>
    removeDevice(user, device).then(() => ({ ...about, outcome: 'gone', why }));
  if (!(await isStillHeld(user, device.value))) return gone('another_user');

  try {
    const outcome = await withDeadline(deadline, SEND_MS, async (signal) =>
      typeof address === 'string'
        ? ports.mobilePush(user)?.send(address, notification)
        : sendWebPush(user, address, notification, { contact: settings.of(PushSettings).contact, signal }),
    );
    if (outcome === 'dead') return await gone('unsubscribed');
    return outcome ? { ...about, outcome } : { ...about, outcome: 'refused', why: 'not_set_up' };
  } catch (error) {
    user.log('warn', 'push.failed', { platform, ...errorFields(error) });
    if (error instanceof PushRefused)
      return { ...about, outcome: 'retrying', why: String(error.status), waitMs: error.waitMs };
    return {
      ...about,
      outcome: 'retrying',
      why: error instanceof Fault ? error.code : 'no_answer',
      waitMs: 0,
    };
  }
}
