import { defineFeature } from '../../core/feature.ts';
import { filesOf, wordsOf } from '../../core/messages/message.ts';
import { DELIVERIES } from '../../core/outbox/deliver.ts';
import { iso } from '../../platform/clock.ts';
import { DeviceRecord, HolderRecord, listDevices, removeDevice } from './devices.ts';
import { PushRecord, pushJob, pushOf } from './push.ts';
import { PushSettings } from './settings.ts';
import { KeysRecord, sealedPushKeys } from './web-push.ts';

/** Notifications on the user's devices, for what enters the inbox and for replies. */
export default defineFeature({
  name: 'push',
  uses: ['mobilePush', 'outbound', 'tenant'],
  jobs: [pushJob],
  runsInPause: true,
  records: [DeviceRecord, HolderRecord, KeysRecord, PushRecord],
  settings: PushSettings,
  provides: [
    DELIVERIES.add((user, item) => pushOf(user, { ...item, text: wordsOf(item), files: filesOf(item) })),
  ],
  sealed: sealedPushKeys,
  inspect: async (user) => ({
    devices: (await listDevices(user)).map(({ value: { id, platform, replies, createdAt } }) => ({
      id,
      platform,
      replies,
      since: iso(createdAt),
    })),
  }),
  routes: () => import('./routes.ts'),

  // A phone may have gone to sleep while it waited for the reply.
  async afterRun({ user, agent, session, kind, runId, outcome, reply, files, trust, automatic }) {
    // A failure is told in our own words, whatever the run had read.
    const told =
      outcome.status === 'failed'
        ? { text: outcome.error.message, trust: 'trusted' as const }
        : { text: reply, trust };
    // The reply of an automatic turn is pushed when it enters the inbox.
    if (kind.background || automatic || (told.text === '' && files.length === 0)) return undefined;
    return { writes: await pushOf(user, { id: runId, agent, session, kind: 'reply', files, ...told }) };
  },

  async beforeDeleteAccount(user) {
    for (const device of await listDevices(user)) await removeDevice(user, device);
  },
});
