import { z } from 'zod';
import { BOOKKEEPING } from '../../platform/record-policies.ts';
import { recordType } from '../../platform/record-type.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import { ownedBy } from './owned-by.ts';

/** Where programs find the workspace. */
export const WORKSPACE_ROOT = '/workspace';

/** What `~` means to programs and to the file tools. */
export const HOME = '/home/agent';

export const STANDARD_ALIASES = [`${HOME}/.openclaw/workspace`, '/root/.openclaw/workspace'];

/** A sandbox keeps these folders for itself. */
const RESERVED =
  /^\/(workspace|packages|wakeful|usr|etc|proc|dev|s?bin|lib(32|64)?)(\/|$)|^\/(tmp|home|home\/agent)$/;

/** An absolute path at which the workspace once was, and which imported scripts and schedules may still name. */
export const Alias = z
  .string()
  .max(600)
  .refine(
    (path) => /^(\/(?!\.\.?(\/|$))[^/\p{Cc}]+)+$/u.test(path),
    'must be an absolute path, with no ".." and no slash at its end',
  )
  .refine((path) => !RESERVED.test(path), 'is a folder that the sandbox needs for itself');

const MAX_ALIASES = 50;

export const Aliases = z.array(Alias).max(MAX_ALIASES);
export const AliasesRecord = recordType('aliases', Aliases, {
  ...BOOKKEEPING,
  export: { as: 'aliases', by: 'carrier' },
});
export const aliasesKey = (agent: string) => `${ownedBy(agent)}aliases`;

/** Why an agent cannot have all of these. In a sandbox each is a link, so none can be inside another. */
export function aliasProblem(paths: string[]): string | undefined {
  if (paths.length > MAX_ALIASES) return `An agent can have ${MAX_ALIASES} aliases.`;
  const all = [...STANDARD_ALIASES, `${HOME}/.openclaw/skills`, '/root/.openclaw/skills', ...paths];
  for (const path of paths) {
    const other = all.find((one) => one.startsWith(`${path}/`) || path.startsWith(`${one}/`));
    if (other) return `${path} cannot mean the workspace, because of ${other}: one is inside the other.`;
  }
  return undefined;
}

/** Every other absolute path that means the workspace. */
export async function aliasesOf({ user, agent }: { user: UserScope; agent: string }): Promise<string[]> {
  const stored = await user.records.get(AliasesRecord, aliasesKey(agent));
  return [...new Set([...STANDARD_ALIASES, ...(stored?.value ?? [])])];
}

/** The workspace's own path for an absolute or `~` path. It is empty for the root, and undefined for a path outside. */
export function withinWorkspace(path: string, aliases: string[]): string | undefined {
  const absolute = path.replace(/^~(?=\/|$)/, HOME);
  const root = [WORKSPACE_ROOT, ...aliases].find((one) => `${absolute}/`.startsWith(`${one}/`));
  return root === undefined ? undefined : absolute.slice(root.length + 1);
}
