import { posix } from 'node:path';
import { z } from 'zod';
import type { Skipped, Tree } from '../../../cli/file-tree.ts';
import { MAIN_AGENT } from '../../../core/accounts/agents.ts';

const maybe = <T>(shape: z.ZodType<T>) => shape.optional().catch(undefined);
const Entry = z.object({
  id: maybe(z.string()),
  name: maybe(z.string()),
  default: maybe(z.boolean()),
  workspace: maybe(z.string()),
});

/** Only these fields of OpenClaw's settings are read, because the rest may hold secrets. */
export const Config = z.object({
  agents: maybe(
    z.object({
      defaults: maybe(z.object({ workspace: maybe(z.string()), userTimezone: maybe(z.string()) })),
      list: maybe(z.array(Entry)),
      entries: maybe(z.record(z.string(), Entry)),
    }),
  ),
});

/** With `hasOuter`, the first agent's workspace is not in the home. */
export function findWorkspaces(
  tree: Tree,
  config: z.infer<typeof Config>['agents'],
  skipped: Skipped[],
  hasOuter: boolean,
) {
  const entries = [
    ...Object.entries(config?.entries ?? {}).map(([id, entry]) => ({ ...entry, id })),
    ...(config?.list ?? []),
  ];
  const listed = entries.flatMap(({ id, ...entry }) => (id ? { ...entry, id: id.toLowerCase() } : []));
  const first =
    (listed.find((one) => one.default) ?? listed.find(({ id }) => id === MAIN_AGENT) ?? listed[0])?.id ??
    MAIN_AGENT;

  const paths = [...tree.keys()];
  const folders = new Map<string, string>();
  const places = new Map<string, string[]>();
  for (const { id, workspace } of listed.length > 0 ? listed : [{ id: first, workspace: undefined }]) {
    const shared = config?.defaults?.workspace;
    const named = workspace ?? (id === first ? shared : shared && `${shared}/${id}`);
    const given = named?.replaceAll('\\', '/').replace(/\/$/, '');
    if (given) places.set(id, [given]);
    if (hasOuter && id === first) continue;
    const has = (one: string | undefined | false) => one && paths.some((path) => path.startsWith(`${one}/`));
    const name = given && posix.basename(given);
    const configured = [
      given?.split(/\.(?:openclaw|clawdbot|moltbot)[^/]*\//)[1],
      name && `../${name}`,
      name,
    ].find(has);
    const folder = configured || [id === first && 'workspace', `workspace-${id}`].find(has);
    if (folder) folders.set(id, `${folder}/`);
    if (named && !configured)
      skipped.push({
        path: named,
        reason: `The settings name it, and it is not in this folder. Import it by itself, with --agent ${validId(id)}${folder ? ' --overwrite' : ''}.`,
      });
  }

  for (const path of paths) {
    const [folder, id = first] = /^workspace(?:-([^/]+))?\//.exec(path) ?? [];
    if (
      folder &&
      !(hasOuter && id === first) &&
      !folders.has(id.toLowerCase()) &&
      ![...folders.values()].some((known) => known.startsWith(folder))
    )
      folders.set(id.toLowerCase(), folder);
  }
  for (const [id, folder] of folders) {
    const usual = folder.startsWith('../') ? `~/${folder.slice(3)}` : `~/.openclaw/${folder}`;
    places.set(id, [...(places.get(id) ?? []), usual.slice(0, -1)]);
  }
  return { folders, places, first, names: new Map(listed.map(({ id, name }) => [id, name])) };
}

export function validId(id: string): string {
  const plain = id
    .replace(/[^a-z0-9_-]/g, (other) => `-${other.codePointAt(0)?.toString(36)}`)
    .replace(/^[_-]+/, '');
  return plain.slice(0, 64) || 'agent';
}
