import { defineFeature } from '../../core/feature.ts';
import { filesOf, nameOf, wordsOf } from '../../core/messages/message.ts';
import { DELIVERIES } from '../../core/outbox/deliver.ts';
import { DeviceRecord, HolderRecord, listDevices, removeDevice } from './devices.ts';
import { PushRecord, pushJob, pushOf } from './push.ts';
import { PushSettings } from './settings.ts';
import { KeysRecord } from './web-push.ts';

/** Notifications on the user's devices, for what enters the inbox and for replies. */
export default defineFeature({
  name: 'push',
  uses: ['mobilePush', 'outbound', 'tenant'],
  jobs: [pushJob],
  records: [DeviceRecord, HolderRecord, KeysRecord, PushRecord],
  settings: PushSettings,
  provides: [
    DELIVERIES.add((user, item) =>
      pushOf(user, { ...item, text: wordsOf(item) || filesOf(item).map(nameOf).join(', ') }),
    ),
  ],
  routes: () => import('./routes.ts'),

  // A phone may have gone to sleep while it waited for the reply.
  async afterRun({ user, agent, session, kind, runId, outcome, reply, files, trust }) {
    const text = outcome.status === 'failed' ? outcome.error.message : reply || files.map(nameOf).join(', ');
    if (kind.background || text === '') return undefined;
    return { writes: await pushOf(user, { id: runId, agent, session, kind: 'reply', text, trust }) };
  },

  async beforeDeleteAccount(user) {
    for (const device of await listDevices(user)) await removeDevice(user, device);
  },
});
