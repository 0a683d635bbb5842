import { defineFeature } from '../../core/feature.ts';

/** Importing a workspace, an OpenClaw home or an export, and exporting an agent. */
export default defineFeature({
  name: 'transfer',
  dependsOn: ['memory', 'skills'],
  routes: () => import('./routes.ts'),
  commands: () => import('./commands.ts'),
});
