import { z } from 'zod';
import { findStandardFiles, standardName } from '../../core/workspace/prompt-files.ts';
import type { Workspace } from '../../core/workspace/workspace.ts';

/** Models write `./notes/` as readily as `notes`. */
export const ToolPath = z.string().transform((path) => path.replace(/^(\.\/)+|^\.$|(?<=[^/])\/$/g, ''));

/** A standard file is one file in any letter case, so that a write cannot make a twin that hides it. */
export async function resolvePath(workspace: Workspace, path: string): Promise<string> {
  const name = standardName(path);
  if (!name) return workspace.storedPath(path);
  return (await findStandardFiles(workspace)).get(name)?.key ?? name;
}
