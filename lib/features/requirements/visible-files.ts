import { posix } from 'node:path';
import type { Behaviour } from '../../core/runs/behaviour.ts';
import type { AgentContext } from '../../core/runs/contexts.ts';
import { aliasesOf } from '../../core/workspace/aliases.ts';
import type { LineRange } from '../../core/workspace/labels.ts';
import { Workspace } from '../../core/workspace/workspace.ts';
import { type BlobEntry, collected } from '../../platform/blobs.ts';
import { isFileFault } from '../../platform/fault.ts';
import { MOUNTS, pathWithin } from '../files/index.ts';

/** The files that a program would see: the workspace and its mounts. Each folder is listed at most once. */
export interface VisibleFiles {
  /** The first that exists of the files which `path` could mean, in each of the folders. */
  find(path: string, folders: string[]): Promise<BlobEntry | undefined>;
  read(path: string): Promise<{ body: Buffer; untrusted?: LineRange[] } | undefined>;
}

export async function visibleFiles(context: AgentContext & { features: Behaviour[] }): Promise<VisibleFiles> {
  const workspace = new Workspace(context.user, context.agent);
  const [aliases, ...added] = await Promise.all([
    aliasesOf(context),
    ...MOUNTS.in(context.features).map((mountsOf) => mountsOf(context)),
  ]);
  const mountOf = (path: string) => added.flat().find(({ root }) => path.startsWith(root));

  const listings = new Map<string, Promise<Map<string, BlobEntry>>>();
  const listingFor = (path: string) => {
    const mount = mountOf(path);
    const folder = mount?.root ?? posix.dirname(path).replace(/^\.$/, '');
    const list = async () => {
      const entries = await (mount?.listAll() ?? collected(workspace.list(folder, { shallow: true }))).catch(
        none,
      );
      const keyed = entries.map((entry) => ({ ...entry, key: (mount?.root ?? '') + entry.key }));
      return new Map(keyed.map((entry) => [entry.key.normalize(), entry]));
    };
    const listing = listings.get(folder) ?? list();
    listings.set(folder, listing);
    return listing;
  };

  return {
    async find(path, folders) {
      for (const folder of /^[~/]/.test(path) ? [''] : folders) {
        const full = pathWithin(posix.join(folder, path), aliases);
        const entry = full ? (await listingFor(full)).get(full.normalize()) : undefined;
        if (entry) return entry;
      }
      return undefined;
    },
    read(path) {
      const mount = mountOf(path);
      return mount ? mount.read(path.slice(mount.root.length)) : workspace.read(path);
    },
  };
}

/** A folder with a name that no workspace can have holds nothing. */
function none(error: unknown): BlobEntry[] {
  if (isFileFault(error)) return [];
  throw error;
}
