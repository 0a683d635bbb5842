import { defineFeature } from '../../core/feature.ts';
import { attach, sendLeftoverFiles } from './attach-tool.ts';
import { ls, read } from './read-tools.ts';
import { deleteFile, edit, write } from './write-tools.ts';

export { MEANS, type Means } from './means.ts';
export { MOUNTS, type Mount } from './mounts.ts';
export { INSTRUCTIONS, isScript, obeyedScripts } from './obeyed-scripts.ts';
export { listing, read, readLines, showLines } from './read-tools.ts';
export { pathIn, pathWithin, relativePath, resolvePath, ToolPath } from './tool-path.ts';
export { changeBy, conflict, objectionTo } from './write-checks.ts';

/** The agent's tools for its workspace. */
export default defineFeature({
  name: 'files',
  tools: [read, write, edit, ls, deleteFile, attach],
  capabilities: ['files', 'delete', 'instructions'],
  threadTasks: () => import('./threads.ts'),
  afterRun: async (context) => ({ writes: sendLeftoverFiles(context) }),
});
