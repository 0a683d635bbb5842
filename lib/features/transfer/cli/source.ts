import { statSync } from 'node:fs';
import { z } from 'zod';
import { Refused } from '../../../cli/client.ts';
import { filesUnder, readFolder, type Skipped, subtree, type Tree } from '../../../cli/file-tree.ts';
import { MAIN_AGENT } from '../../../core/accounts/agents.ts';
import { EXPORT_FORMAT, LAYOUT } from '../layout.ts';
import { Labels, Manifest } from '../manifest.ts';
import { readArchive } from './archive.ts';
import type { Decoder } from './encoding.ts';
import { planWithin, withoutInternals } from './inner-home.ts';
import { isOpenClawHome, planOpenClaw } from './openclaw.ts';
import { type AgentPlan, type Plan, readJson } from './plan.ts';

const Named = z
  .object({ title: z.string(), name: z.string(), text: z.string(), session: z.string(), path: z.string() })
  .partial()
  .catch({});

/** An archive's files are unpacked into `spool`. */
export async function readSource(path: string, spool: string, decode?: Decoder): Promise<Plan> {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) throw new Refused(`There is nothing at ${path}.`);
  const tree = stats.isDirectory()
    ? unwrapped(readFolder(path), true)
    : unwrapped(await readArchive(path, spool, decode), false);
  if (isExport(tree)) return planExport(tree);

  const plan = isOpenClawHome(tree) ? planOpenClaw(tree) : planWithin(tree);
  if (plan?.agents.length === 0 && plan.personalSkills.length === 0)
    throw new Refused(
      [`${path} holds no agent.`, ...plan.skipped.map((one) => `${one.path}: ${one.reason}`)].join('\n'),
    );
  if (plan) return plan;

  const { files, skipped } = filesUnder(withoutInternals(tree), '');
  if (files.length === 0) throw new Refused(`${path} holds no file that can be imported.`);
  return {
    source: 'workspace',
    agents: [{ id: MAIN_AGENT, files, records: {} }],
    personalSkills: [],
    skipped,
  };
}

const isExport = (tree: Tree) =>
  tree.has(LAYOUT.manifest) && ['tasks.json', 'transcripts.json'].some((name) => tree.has(name));

/**
 * An archive often wraps its content in one or more folders. A real folder is taken as it is, unless it holds
 * only a home or a workspace.
 */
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
  // Without the labels, outside text would be imported as the owner's own.
  if (!manifest || !labels)
    throw new Refused(
      `This export is damaged. ${skipped.map(({ path, reason }) => `${path}: ${reason}`).join(' ') || `${LAYOUT.labels} is missing.`}`,
    );

  const records: AgentPlan['records'] = {};
  const isRecords = (name: string) => ![LAYOUT.manifest, LAYOUT.labels].includes(name);
  for (const kind of [...tree.keys()]
    .filter(isRecords)
    .flatMap((name) => /^([\w-]+)\.json$/.exec(name)?.[1] ?? [])) {
    records[kind] = (readJson(tree, `${kind}.json`, z.array(z.unknown()), skipped) ?? []).map((item) => {
      const { title, name, text, session, path } = Named.parse(item);
      return { name: title ?? name ?? text ?? session ?? path ?? '', item };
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
