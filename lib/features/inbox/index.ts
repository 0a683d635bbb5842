import { defineFeature } from '../../core/feature.ts';
import { messageTool } from './message-tool.ts';
import { LastReadRecord } from './read-state.ts';
import { ToldRecord } from './repeats.ts';

export { itemsTold, messagesSent } from './message-tool.ts';

/** How a background run speaks to the owner, and where the owner reads what was sent unasked. */
export default defineFeature({
  name: 'inbox',
  tools: [messageTool],
  records: [ToldRecord, LastReadRecord],
  routes: () => import('./routes.ts'),
  commands: () => import('./commands.ts'),
});
