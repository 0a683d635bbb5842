import { catchUpHandoff } from '../../core/runs/handoff-requests.ts';
import type { ToolContext } from '../../core/runs/tool.ts';
import { aliasesOf, HOME, WORKSPACE_ROOT } from '../../core/workspace/aliases.ts';
import type { WorkspaceFile } from '../../core/workspace/workspace.ts';
import type { BlobEntry } from '../../platform/blobs.ts';
import { Fault } from '../../platform/fault.ts';
import { MOUNTS } from '../files/index.ts';

const MAX_FILES = 20_000;

export type ViewedFile = Pick<WorkspaceFile, 'body' | 'etag' | 'untrusted' | 'at'>;

/** The files as a command sees them: the workspace, with the skills from outside it. */
export interface View {
  entries: Map<string, BlobEntry>;
  read(path: string): Promise<ViewedFile | undefined>;
  isReadOnly(path: string): boolean;
  /** The other absolute paths that lead into the workspace, each with its target. */
  links: [string, string][];
}

export async function viewOf(context: ToolContext): Promise<View> {
  const { workspace, features } = context;
  const [own, aliases, found] = await Promise.all([
    catchUpHandoff(workspace).then(() => workspace.listAll()),
    aliasesOf(context),
    Promise.all(MOUNTS.in(features).map((mountsOf) => mountsOf(context))),
  ]);
  const mounts = found.flat();
  const mounted = await Promise.all(
    mounts.map(async (mount) =>
      (await mount.listAll()).map((entry) => ({ ...entry, key: mount.root + entry.key })),
    ),
  );
  const entries = new Map<string, BlobEntry>();
  for (const entry of own.concat(...mounted)) entries.set(entry.key, entry);
  if (entries.size > MAX_FILES)
    throw new Fault(
      'too_large',
      `The shell takes a workspace of up to ${MAX_FILES} files. Use the other tools.`,
    );

  const mountOf = (path: string) => mounts.find(({ root }) => path.startsWith(root));
  const homes = [
    `${HOME}/.openclaw`,
    ...aliases.flatMap((alias) => /^.*\/\.openclaw(?=\/[^/]+$)/.exec(alias)?.[0] ?? []),
  ];
  return {
    entries,
    async read(path) {
      const mount = mountOf(path);
      if (!mount) return workspace.read(path);
      const file = await mount.read(path.slice(mount.root.length));
      return file && { body: file.body, etag: '', untrusted: [] };
    },
    isReadOnly: (path) => mountOf(path) !== undefined,
    links: [
      ...aliases.map((alias): [string, string] => [alias, WORKSPACE_ROOT]),
      ...[...new Set(homes)].map((home): [string, string] => [
        `${home}/skills`,
        `${WORKSPACE_ROOT}/@personal`,
      ]),
    ],
  };
}
