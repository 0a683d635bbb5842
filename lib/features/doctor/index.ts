import { defineFeature } from '../../core/feature.ts';
import { remove } from '../../platform/record-type.ts';
import { CheckupRecord, checkupJob, checkupKey } from './checkup.ts';

export { requestCheckup } from './requests.ts';

/** Runs every feature's checks when the owner asks, and shows what a prompt holds. */
export default defineFeature({
  name: 'doctor',
  dependsOn: ['memory', 'skills', 'tasks'],
  jobs: [checkupJob],
  runsInPause: true,
  records: [CheckupRecord],
  routes: () => import('./routes.ts'),
  commands: () => import('./commands.ts'),

  async onForget({ user, agent }) {
    await user.records.commit([remove(checkupKey(agent))]);
    await user.records.shred(checkupKey(agent));
  },
});
