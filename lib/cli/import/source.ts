import { statSync } from 'node:fs';
import { z } from 'zod';
import { MAIN_AGENT } from '../../accounts/agents.ts';
import { RecordKind } from '../../transfer/portable.ts';
import { Refused } from '../client.ts';
import { EXPORT_FORMAT, LAYOUT, Labels, Manifest } from '../export-layout.ts';
import { readArchive } from './archive.ts';
import { isOpenClawHome, planOpenClaw } from './openclaw.ts';
import { type AgentPlan, type Plan, readJson } from './plan.ts';
import { filesUnder, readFolder, type Skipped, subtree, type Tree } from './tree.ts';

const Named = z
  .object({ title: z.string(), name: z.string(), text: z.string(), session: z.string() })
  .partial()
  .catch({});

/** An archive's files are unpacked into `spool`. */
export async function readSource(path: string, spool: string): Promise<Plan> {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) throw new Refused(`There is nothing at ${path}.`);
  const tree = stats.isDirectory()
    ? unwrapped(readFolder(path), true)
    : unwrapped(await readArchive(path, spool), false);
  if (isExport(tree)) return planExport(tree);
  if (isOpenClawHome(tree)) return planOpenClaw(tree);
  const { files, skipped } = filesUnder(tree, '');
  if (files.length === 0) throw new Refused(`${path} holds no file that can be imported.`);
  return {
    source: 'workspace',
    agents: [{ id: MAIN_AGENT, files, records: {} }],
    personalSkills: [],
    skipped,
  };
}

const isExport = (tree: Tree) => tree.has(LAYOUT.manifest) && tree.has('tasks.json');

/** An archive often has a folder or several round its content. A real folder is taken as it is, unless it holds a home. */
function unwrapped(tree: Tree, isFolder: boolean): Tree {
  const real = [...tree].filter(([, entry]) => !('skipped' in entry)).map(([path]) => path);
  const [top, other] = new Set(real.map((path) => path.replace(/\/.*/s, '/')));
  const isWrapper =
    top?.endsWith('/') && other === undefined && !/^(\.?memory|skills|\.agents|cron|state)\/$/.test(top);
  const named = !isFolder || /^\.?(openclaw|workspace)\/$/.test(top ?? '');
  return top && isWrapper && named ? unwrapped(subtree(tree, top), isFolder) : tree;
}

function planExport(tree: Tree): Plan {
  const skipped: Skipped[] = [];
  const { format = EXPORT_FORMAT } =
    readJson(tree, LAYOUT.manifest, Manifest.pick({ format: true }), []) ?? {};
  if (format > EXPORT_FORMAT) throw new Refused('This export is from a newer Wakeful. Upgrade to import it.');
  const manifest = readJson(tree, LAYOUT.manifest, Manifest, skipped);
  const labels = readJson(tree, LAYOUT.labels, Labels, skipped);
  // Without them, outside text would come in as the owner's own.
  if (!manifest || !labels)
    throw new Refused(
      `This export is damaged. ${skipped.map(({ path, reason }) => `${path}: ${reason}`).join(' ') || `${LAYOUT.labels} is missing.`}`,
    );
  const records: AgentPlan['records'] = {};
  for (const kind of RecordKind.options) {
    records[kind] = (readJson(tree, `${kind}.json`, z.array(z.unknown()), skipped) ?? []).map((item) => {
      const { title, name, text, session } = Named.parse(item);
      return { name: title ?? name ?? text ?? session ?? '', item };
    });
  }
  const [workspace, skills] = [filesUnder(tree, LAYOUT.workspace), filesUnder(tree, LAYOUT.skills)];
  const { id, name } = manifest.agent;
  return {
    source: 'export',
    agents: [{ id, name, files: workspace.files, records, manifest, labels }],
    personalSkills: skills.files,
    timezone: manifest.timezone,
    skipped: [...skipped, ...workspace.skipped, ...skills.skipped],
  };
}
