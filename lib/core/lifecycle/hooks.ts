import type { RecordType } from '../../platform/record-type.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import type { AgentContext } from '../runs/contexts.ts';
import type { JobContext } from '../runs/job.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { Order } from './forget/order.ts';
import type { Survey } from './forget/survey.ts';

export interface ForgetContext extends JobContext {
  order: Order;
}

/** What a feature does when data is forgotten, deleted or restored, beyond what its records' policies say. */
export interface LifecycleHooks {
  /** Every type of record that the feature stores. */
  records?: RecordType[];
  /** Adds to a forget's preview what `onForget` would erase. It changes nothing. */
  previewForget?(workspace: Workspace, order: Order, survey: Survey): Promise<void>;
  /** Runs after the records' policies and before the files are scrubbed. The agent is held meanwhile. */
  onForget?(context: ForgetContext): Promise<void>;
  /** Makes further changes to a file's scrubbed text, for a file that may say the same in other words. */
  afterScrubbing?(path: string, text: string): string;
  /** Runs last, to build again what is derived from the files. On false, the whole forget is tried again later. */
  afterForget?(context: ForgetContext): Promise<boolean>;
  /** Runs while the agent's records can still be read. */
  beforeDeleteAgent?(context: AgentContext): Promise<void>;
  /** Erases what the feature keeps for the agent outside its records and its workspace. */
  afterDeleteAgent?(context: AgentContext): Promise<void>;
  /** Runs before any of the user's data is erased. */
  beforeDeleteAccount?(user: UserScope): Promise<void>;
  /** Runs for each agent once its rows are those of a backup. */
  afterRestore?(workspace: Workspace): Promise<void>;
}

export function recordsIn(features: LifecycleHooks[]): RecordType[] {
  return features.flatMap(({ records = [] }) => records);
}
