import { defineFeature } from '../../core/feature.ts';

/** `wakeful smoke`, which checks a deployment from end to end. */
export default defineFeature({
  name: 'smoke',
  dependsOn: ['doctor', 'inbox', 'memory', 'schedules'],
  commands: () => import('./commands.ts'),
});
