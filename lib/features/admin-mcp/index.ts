import { defineFeature } from '../../core/feature.ts';

/** `wakeful mcp`, through which a coding agent administers the owner's agents. It speaks only to the API. */
export default defineFeature({
  name: 'admin-mcp',
  dependsOn: ['doctor', 'memory', 'schedules', 'skills', 'tasks', 'transplant'],
  commands: () => import('./commands.ts'),
});
