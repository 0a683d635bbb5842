import { z } from 'zod';
import { aliasesOf, WORKSPACE_ROOT, withinWorkspace } from '../../core/workspace/aliases.ts';
import { findStandardFiles, standardName } from '../../core/workspace/prompt-files.ts';
import type { Workspace } from '../../core/workspace/workspace.ts';
import { Fault } from '../../platform/fault.ts';

/** Models write `./notes/` as readily as `notes`. */
export const ToolPath = z.string().transform((path) => path.replace(/^(\.\/)+|^\.$|(?<=[^/])\/$/g, ''));

/** OpenClaw keeps personal skills in this folder. */
const PERSONAL_SKILLS = /^(~|\/root|\/home\/[^/]+|\/Users\/[^/]+)\/\.openclaw\/skills(?=\/|$)/;

/** The path from the workspace's root, for one that may be given as programs give it: absolute, or from `~`. */
export async function relativePath(workspace: Workspace, given: string): Promise<string> {
  const path = given.replace(/^(\$HOME|\$\{HOME\})\//, '~/');
  if (!/^(\/|~(\/|$))/.test(path)) return path;

  const within = withinWorkspace(path, await aliasesOf(workspace));
  if (within !== undefined) return within;
  if (PERSONAL_SKILLS.test(path)) return path.replace(PERSONAL_SKILLS, '@personal');
  throw new Fault(
    'invalid_path',
    `The path ${JSON.stringify(given.slice(0, 200))} is refused: it is outside the workspace. Give a path from the workspace's root, which is ${WORKSPACE_ROOT}.`,
  );
}

/** A standard file is one file in any letter case, so that a write cannot make a twin that hides it. */
export async function resolvePath(workspace: Workspace, given: string): Promise<string> {
  const path = await relativePath(workspace, given);
  const name = standardName(path);
  if (!name) return workspace.storedPath(path);
  return (await findStandardFiles(workspace)).get(name)?.key ?? name;
}
