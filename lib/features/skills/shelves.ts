import { z } from 'zod';
import type { Agent } from '../../core/accounts/agents.ts';
import type { Behaviour } from '../../core/runs/behaviour.ts';
import { extensionPoint } from '../../core/runs/extension-point.ts';
import type { LineRange } from '../../core/workspace/labels.ts';
import { assertPath } from '../../core/workspace/paths.ts';
import { Workspace } from '../../core/workspace/workspace.ts';
import { type BlobEntry, type Blobs, collected } from '../../platform/blobs.ts';
import { derivedId } from '../../platform/ids.ts';
import { ports, type UserScope } from '../../platform/user-scope.ts';
import { BUNDLED } from './bundled.ts';

/** Where a skill comes from, lowest precedence first. */
export const SkillSource = z.enum(['plugin', 'bundled', 'managed', 'personal', 'project', 'workspace']);
export type SkillSource = z.infer<typeof SkillSource>;

/** A folder of skills. */
export interface Shelf {
  source: SkillSource;
  /**
   * The shelf's path as the model sees it, with a trailing slash. A root that starts with `@` is outside the
   * workspace, and read-only.
   */
  root: string;
  /** Lists one level. `folder` is empty or ends in a slash, and the keys of folders end in a slash. */
  list(folder: string): Promise<BlobEntry[]>;
  /** Lists the files under `folder` at every depth. A shelf that can hold no scripts does not have this. */
  listAll?(folder: string): Promise<BlobEntry[]>;
  read(path: string): Promise<{ body: Buffer; untrusted?: LineRange[] } | undefined>;
}

export const personalSkills = (user: UserScope) => user.blobs('skills/');

/** The shelves that other features add for an agent. Every built-in shelf ranks above them. */
export const SHELVES = extensionPoint<(user: UserScope, agent: Agent) => Promise<Shelf[]>>();

export interface ShelfContext {
  user: UserScope;
  features: Behaviour[];
}

export async function shelvesOf({ user, features }: ShelfContext, agent: Agent): Promise<Shelf[]> {
  const added = await Promise.all(SHELVES.in(features).map((shelvesFor) => shelvesFor(user, agent)));
  const workspace = new Workspace(user, agent.id);
  const { skills: ofProfile } = ports.profile(user);
  return [
    ...added.flat(),
    // These have no scripts.
    { ...inMemory('bundled', '@bundled/', BUNDLED), listAll: undefined },
    ...(ofProfile.size > 0 ? [inMemory('managed', '@profile/', ofProfile)] : []),
    inBlobs('managed', '@managed/', ports.managedSkills(user)),
    inBlobs('personal', '@personal/', personalSkills(user)),
    inWorkspace('project', '.agents/skills/', workspace),
    inWorkspace('workspace', 'skills/', workspace),
  ];
}

const stamps = new WeakMap<Buffer, string>();

function stampOf(body: Buffer): string {
  const stamp = stamps.get(body) ?? derivedId(body.toString('base64'));
  stamps.set(body, stamp);
  return stamp;
}

function inMemory(source: SkillSource, root: string, files: Map<string, Buffer>): Shelf {
  const listAll = async (folder: string) =>
    [...files]
      .filter(([path]) => path.startsWith(folder))
      .map(([key, body]) => ({ key, size: body.length, stamp: stampOf(body) }));
  return {
    source,
    root,
    listAll,
    async list(folder) {
      const level = (await listAll(folder)).map((entry) => ({
        ...entry,
        key: folder + entry.key.slice(folder.length).replace(/\/.*/s, '/'),
      }));
      return [...new Map(level.map((entry) => [entry.key, entry])).values()];
    },
    async read(path) {
      const body = files.get(path);
      return body && { body };
    },
  };
}

export function inBlobs(source: SkillSource, root: string, blobs: Pick<Blobs, 'get' | 'list'>): Shelf {
  return {
    source,
    root,
    list(folder) {
      if (folder !== '') assertPath(folder.slice(0, -1));
      return collected(blobs.list(folder, { shallow: true }));
    },
    listAll: (folder) => collected(blobs.list(folder)),
    read(path) {
      assertPath(path);
      return blobs.get(path);
    },
  };
}

function inWorkspace(source: SkillSource, root: string, workspace: Workspace): Shelf {
  const list = async (folder: string, shallow: boolean) => {
    const entries = await collected(workspace.list((root + folder).slice(0, -1), { shallow }));
    return entries.map((entry) => ({ ...entry, key: entry.key.slice(root.length) }));
  };
  return {
    source,
    root,
    list: (folder) => list(folder, true),
    listAll: (folder) => list(folder, false),
    read: (path) => workspace.read(root + path),
  };
}
