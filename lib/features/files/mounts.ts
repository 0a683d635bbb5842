import type { Behaviour } from '../../core/runs/behaviour.ts';
import type { AgentContext } from '../../core/runs/contexts.ts';
import { extensionPoint } from '../../core/runs/extension-point.ts';
import type { BlobEntry } from '../../platform/blobs.ts';

/** A read-only folder from outside the workspace, which the agent sees as if it were inside. */
export interface Mount {
  /** The folder's path as the agent sees it, such as `@personal/`. */
  root: string;
  /** Lists the files at every depth, by their paths within the folder. */
  listAll(): Promise<BlobEntry[]>;
  read(path: string): Promise<{ body: Buffer } | undefined>;
}

export const MOUNTS =
  extensionPoint<(context: AgentContext & { features: Behaviour[] }) => Promise<Mount[]>>();
