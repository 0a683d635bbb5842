import { defineFeature } from '../../core/feature.ts';
import { transplantJob } from './job.ts';
import { TransplantRecord } from './transplant.ts';

export { transplantRequests } from './requests.ts';

/** Moves the memories on one subject to another agent, and back. */
export default defineFeature({
  name: 'transplant',
  dependsOn: ['files', 'memory'],
  jobs: [transplantJob],
  records: [TransplantRecord],
  routes: () => import('./routes.ts'),
  commands: () => import('./commands.ts'),
  threadTasks: () => import('./threads.ts'),
});
