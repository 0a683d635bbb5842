import {
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmdirSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { Refused } from '../../../cli/client.ts';
import type { Skipped } from '../../../cli/file-tree.ts';
import type { Client, Item } from '../../../client/index.ts';
import { MAIN_AGENT } from '../../../core/accounts/agents.ts';
import { neverCopied } from '../../../core/workspace/never-copied.ts';
import { assertPath } from '../../../core/workspace/paths.ts';
import { derivedId } from '../../../platform/ids.ts';
import { EXPORT_FORMAT, LAYOUT } from '../layout.ts';
import { type Labels, Manifest } from '../manifest.ts';
import { sha256 } from '../portable.ts';

export interface Exported {
  folder: string;
  files: number;
  records: Record<string, number>;
  skipped: Skipped[];
}

/**
 * Writes a new folder, or brings an earlier export of the same agent up to date. Nothing in an export depends
 * on the time at which it is made.
 */
export async function exportTo(client: Client, agent: string, folder: string): Promise<Exported> {
  const [view, trust, { id: user, timezone, briefWishes }] = await Promise.all([
    client.call('GET /v1/agents/{agent}', { agent }),
    client.call('GET /v1/agents/{agent}/trust', { agent }),
    client.call('GET /v1/me'),
  ]);
  const originId = derivedId(user, agent, view.createdAt);
  assertSafeToOverwrite(folder, originId);

  const save = (name: string, value: unknown) =>
    writeFileSync(join(folder, name), `${JSON.stringify(value, null, 2)}\n`);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const wishes = agent === MAIN_AGENT && briefWishes && { briefWishes };
  save(
    LAYOUT.manifest,
    Manifest.parse({ format: EXPORT_FORMAT, originId, agent: view, trust, timezone, ...wishes }),
  );
  // Until the new labels are written, an import would trust what it should not.
  rmSync(join(folder, LAYOUT.labels), { force: true });

  const workspace = await mirror(
    client.each('GET /v1/agents/{agent}/export/files', { agent }),
    (path) => client.download('GET /v1/agents/{agent}/files/{path}', { agent, path }),
    join(folder, LAYOUT.workspace),
  );
  const skills = await mirror(
    client.each('GET /v1/export/skills'),
    (path) => client.download('GET /v1/skills/{path}', { path }),
    join(folder, LAYOUT.skills),
  );

  const records: Exported['records'] = {};
  for (const { kind } of (await client.list('GET /v1/export/kinds', {})).items) {
    const { items } = await client.list(`GET /v1/agents/{agent}/export/${kind}`, { agent });
    save(`${kind}.json`, items);
    records[kind] = items.length;
  }

  save(LAYOUT.labels, workspace.labels);
  return {
    folder,
    files: workspace.files + skills.files,
    records,
    skipped: [...workspace.skipped, ...skills.skipped],
  };
}

function assertSafeToOverwrite(folder: string, originId: string): void {
  if (!existsSync(folder)) return;
  if (!lstatSync(join(folder, '.')).isDirectory()) throw new Refused(`${folder} is not a folder.`);
  const file = join(folder, LAYOUT.manifest);
  const earlier = existsSync(file) ? readFileSync(file, 'utf8') : undefined;
  // Otherwise a nightly backup of an agent that has been lost would empty the only copy.
  if (earlier && !earlier.includes(`"${originId}"`))
    throw new Refused(`${file} is of another agent, or of an earlier one with this id. Give a new folder.`);
  if (!earlier && readdirSync(folder).some((name) => name !== '.git' && name !== '.DS_Store'))
    throw new Refused(`${folder} is neither empty nor an earlier export. Give a new folder.`);
}

async function mirror(
  files: AsyncIterable<Item<'GET /v1/export/skills'>>,
  download: (path: string) => Promise<{ bytes: Uint8Array }>,
  root: string,
) {
  const written = new Map<string, string>();
  const labels: Labels = {};
  const skipped = new Map<string, string>();
  for await (const file of files) {
    const { path, content, untrustedLines, untrustedName } = file;
    if (file.skipped) {
      skipped.set(neverCopied(path)?.path ?? path, file.skipped);
      continue;
    }

    assertPath(path);
    const body =
      content === undefined ? Buffer.from((await download(path)).bytes) : Buffer.from(content, 'base64');
    if (sha256(body) !== file.sha256)
      throw new Refused(`${path} changed while it was being read. Export again.`);

    const target = join(root, path);
    const twin = existsSync(target) ? written.get(identityOf(target)) : undefined;
    if (twin) {
      skipped.set(path, `This disk takes it for the same file as ${twin}.`);
      continue;
    }

    writeExportFile(root, path, body);
    written.set(identityOf(target), path);
    if (untrustedLines || untrustedName)
      labels[path] = { sha256: sha256(body), untrustedLines, untrustedName };
  }

  if (existsSync(root)) prune(root, (file) => written.has(identityOf(file)));
  return { files: written.size, labels, skipped: [...skipped].map(([path, reason]) => ({ path, reason })) };
}

/** Two names that differ only in letter case are one file on some disks. */
const identityOf = (file: string) => String(lstatSync(file, { bigint: true }).ino);

/** Writes a file, first removing whatever an earlier export left in the way. It never writes through a link. */
function writeExportFile(root: string, path: string, body: Buffer): void {
  const names = path.split('/');
  for (const depth of names.keys()) {
    const step = join(root, ...names.slice(0, depth + 1));
    const stats = lstatSync(step, { throwIfNoEntry: false });
    if (stats && !(depth === names.length - 1 ? stats.isFile() : stats.isDirectory()))
      rmSync(step, { recursive: true });
  }

  const target = join(root, path);
  if (existsSync(target) && readFileSync(target).equals(body)) return;
  mkdirSync(dirname(target), { recursive: true });
  writeFileSync(target, body);
}

function prune(folder: string, keep: (file: string) => boolean): void {
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    const path = join(folder, entry.name);
    if (neverCopied(entry.name)) continue;
    if (entry.isDirectory()) prune(path, keep);
    else if (!keep(path)) rmSync(path);
  }
  if (readdirSync(folder).length === 0) rmdirSync(folder);
}
