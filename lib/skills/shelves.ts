import { z } from 'zod';
import type { Agent } from '../accounts/agents.ts';
import { connectorCapability, levelOf } from '../accounts/rights.ts';
import { listConnectors } from '../connectors/mcp/connector.ts';
import { type BlobEntry, type Blobs, collected } from '../platform/blobs.ts';
import type { UserScope } from '../platform/user-scope.ts';
import type { LineRange } from '../workspace/labels.ts';
import { assertPath } from '../workspace/paths.ts';
import { Workspace } from '../workspace/workspace.ts';
import { BUNDLED } from './bundled.ts';

/** Lowest first. */
export const SkillSource = z.enum(['plugin', 'bundled', 'managed', 'personal', 'project', 'workspace']);
export type SkillSource = z.infer<typeof SkillSource>;

/** A folder of skills. */
export interface Shelf {
  source: SkillSource;
  /** How the model names it, with a trailing slash. One that starts with `@` is outside the workspace, and read-only. */
  root: string;
  /** One level. `folder` is empty or ends in a slash, and so do the keys of folders. */
  list(folder: string): Promise<BlobEntry[]>;
  read(path: string): Promise<{ body: Buffer; untrusted?: LineRange[] } | undefined>;
}

export const personalSkills = (user: UserScope) => user.blobs('skills/');

/** With an empty `connector`, those of every connector. */
export const pluginSkills = (user: UserScope, agent: string, connector = '') =>
  user.blobs(`agents/${agent}/plugins/${connector && `${connector}/`}`);

export async function shelvesOf(user: UserScope, agent: Agent): Promise<Shelf[]> {
  const connectors = (await listConnectors(user, agent.id))
    .map(({ value }) => value.id)
    .filter((id) => levelOf(agent, connectorCapability(id)) !== 'off');
  const workspace = new Workspace(user, agent.id);
  return [
    ...connectors.map((id) => inBlobs('plugin', `@plugin/${id}/`, pluginSkills(user, agent.id, id))),
    BUNDLED,
    inBlobs('managed', '@managed/', user.managedSkills),
    inBlobs('personal', '@personal/', personalSkills(user)),
    inWorkspace('project', '.agents/skills/', workspace),
    inWorkspace('workspace', 'skills/', workspace),
  ];
}

function inBlobs(source: SkillSource, root: string, blobs: Pick<Blobs, 'get' | 'list'>): Shelf {
  return {
    source,
    root,
    list(folder) {
      if (folder !== '') assertPath(folder.slice(0, -1));
      return collected(blobs.list(folder, { shallow: true }));
    },
    read(path) {
      assertPath(path);
      return blobs.get(path);
    },
  };
}

function inWorkspace(source: SkillSource, root: string, workspace: Workspace): Shelf {
  return {
    source,
    root,
    async list(folder) {
      const entries = await collected(workspace.list((root + folder).slice(0, -1), { shallow: true }));
      return entries.map((entry) => ({ ...entry, key: entry.key.slice(root.length) }));
    },
    read: (path) => workspace.read(root + path),
  };
}
