import { z } from 'zod';
import { aliasesOf, WORKSPACE_ROOT, withinWorkspace } from '../../core/workspace/aliases.ts';
import { findStandardFiles, standardName } from '../../core/workspace/prompt-files.ts';
import type { Workspace } from '../../core/workspace/workspace.ts';
import { Fault } from '../../platform/fault.ts';

/** Models write `./notes/` as readily as `notes`. */
export const ToolPath = z.string().transform((path) => path.replace(/^(\.\/)+|^\.$|(?<=[^/])\/$/g, ''));

/** OpenClaw keeps personal skills in this folder. */
const PERSONAL_SKILLS = /^(~|\/root|\/home\/[^/]+|\/Users\/[^/]+)\/\.openclaw\/skills(?=\/|$)/;

const ABSOLUTE = /^(\/|~(\/|$))/;

/** The path from the workspace's root, for one as programs give it. It is undefined for a path outside. */
export function pathWithin(path: string, aliases: string[]): string | undefined {
  if (!ABSOLUTE.test(path)) return path;
  const personal = PERSONAL_SKILLS.test(path) ? path.replace(PERSONAL_SKILLS, '@personal') : undefined;
  return withinWorkspace(path, aliases) ?? personal;
}

/** The same, with the agent's aliases. A relative path costs no read. */
export async function pathIn(workspace: Workspace, given: string): Promise<string | undefined> {
  const path = given.replace(/^(\$HOME|\$\{HOME\})\//, '~/');
  return pathWithin(path, ABSOLUTE.test(path) ? await aliasesOf(workspace) : []);
}

/** The same for a file tool, which refuses a path outside. */
export async function relativePath(workspace: Workspace, given: string): Promise<string> {
  const within = await pathIn(workspace, given);
  if (within !== undefined) return within;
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
