import { defineFeature } from '../../core/feature.ts';
import { MEANS } from '../files/index.ts';
import { bash } from './bash-tool.ts';
import { COMMANDS } from './programs.ts';

/** A simulated shell on the workspace. */
export default defineFeature({
  name: 'shell',
  dependsOn: ['files'],
  tools: [bash],
  capabilities: ['shell'],
  provides: [MEANS.add(async () => ({ programs: COMMANDS }))],
  threadTasks: () => import('./threads.ts'),
});
