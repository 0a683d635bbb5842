import { z } from 'zod';
import { agentName } from '../../core/accounts/agent-name.ts';
import { wordsFor } from '../../core/accounts/profile.ts';
import { defineJob, type JobContext, putJob } from '../../core/runs/job.ts';
import { ownedBy } from '../../core/workspace/owned-by.ts';
import { HOUR, MINUTE, SECOND, withDeadline } from '../../platform/clock.ts';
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

/** The writes that queue a push. There are none for a user who has no device to notify. */
export async function pushOf(user: UserScope, pushed: Pushed): Promise<Write[]> {
  const { id, agent, session, kind } = pushed;
  const devices = (await listDevices(user)).flatMap(({ value }) =>
    value.replies || kind !== 'reply' ? value.id : [],
  );
  if (devices.length === 0) return [];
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
    const waits = await Promise.all(waiting.map((device) => send(context, device, notification)));

    const left = waiting.filter((_, index) => waits[index] !== undefined).map(({ value }) => value.id);
    const delay = left.length > 0 ? RETRY_DELAYS_MS[failures] : undefined;
    const requestedDelay = Math.min(MAX_DELAY_MS, Math.max(...waits.map((wait) => wait ?? 0)));
    const again = { ...job.value, devices: left, failures: failures + 1 };
    await user.records.commit([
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

/** Pushes to one device. Returns the least wait before a retry, or undefined if there is to be no retry. */
async function send(
  { user, settings, signal: deadline }: JobContext,
  device: Stored<Device>,
  notification: Notification,
): Promise<number | undefined> {
  const { address, platform } = device.value;
  if (!(await isStillHeld(user, device.value))) return removeDevice(user, device).then(() => undefined);

  try {
    const outcome = await withDeadline(deadline, SEND_MS, async (signal) =>
      typeof address === 'string'
        ? ports.mobilePush(user)?.send(address, notification)
        : sendWebPush(user, address, notification, { contact: settings.of(PushSettings).contact, signal }),
    );
    if (outcome === 'dead') await removeDevice(user, device);
    return undefined;
  } catch (error) {
    user.log('warn', 'push.failed', { platform, ...errorFields(error) });
    return error instanceof PushRefused ? error.waitMs : 0;
  }
}
