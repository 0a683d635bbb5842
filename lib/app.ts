import { loadFeatures } from './core/load-features.ts';

/** Each line is a feature or a channel. Their order is that of the tools, the briefing and the commands. */
export const FEATURES = await loadFeatures([
  import('./features/files/index.ts'),
  import('./features/bootstrap/index.ts'),
  import('./features/skills/index.ts'),
  import('./features/memory/index.ts'),
  import('./features/tasks/index.ts'),
  import('./features/inbox/index.ts'),
  import('./features/push/index.ts'),
  import('./channels/index.ts'),
  import('./channels/telegram/index.ts'),
  import('./features/heartbeat/index.ts'),
  import('./features/schedules/index.ts'),
  import('./features/commitments/index.ts'),
  import('./features/nightly/index.ts'),
  import('./features/brief/index.ts'),
  import('./features/preferences/index.ts'),
  import('./features/web/index.ts'),
  import('./features/services/index.ts'),
  import('./features/shell/index.ts'),
  import('./features/mcp/index.ts'),
  import('./features/transfer/index.ts'),
  import('./features/transplant/index.ts'),
  import('./features/doctor/index.ts'),
  import('./features/admin-mcp/index.ts'),
  import('./features/smoke/index.ts'),
]);
