import { defineFeature } from '../../core/feature.ts';
import { PROGRAMS } from '../files/index.ts';
import { bash } from './bash-tool.ts';
import { COMMANDS } from './programs.ts';

/** A simulated shell on the workspace. */
export default defineFeature({
  name: 'shell',
  dependsOn: ['files'],
  tools: [bash],
  capabilities: ['shell'],
  provides: [PROGRAMS.add({ names: COMMANDS })],
  threadTasks: () => import('./threads.ts'),
});
