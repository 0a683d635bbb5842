import { readFileSync } from 'node:fs';
import { posix } from 'node:path';
import { z } from 'zod';
import { CONFIG, filesUnder, type Skipped, type Tree } from '../../../cli/file-tree.ts';
import { MAIN_AGENT } from '../../../core/accounts/agents.ts';
import { standardName } from '../../../core/workspace/prompt-files.ts';
import { withText } from '../../../core/workspace/with-text.ts';
import { withEnding } from '../../../text/sections.ts';
import { decodeText } from '../../../text/text.ts';
import { readJobs } from './openclaw-jobs.ts';
import { type AgentPlan, type Plan, readJson } from './plan.ts';

const maybe = <T>(shape: z.ZodType<T>) => shape.optional().catch(undefined);
const Entry = z.object({
  id: maybe(z.string()),
  name: maybe(z.string()),
  default: maybe(z.boolean()),
  workspace: maybe(z.string()),
});

/** Only these fields of OpenClaw's settings are read, because the rest may hold secrets. */
const Config = z.object({
  agents: maybe(
    z.object({
      defaults: maybe(z.object({ workspace: maybe(z.string()), userTimezone: maybe(z.string()) })),
      list: maybe(z.array(Entry)),
      entries: maybe(z.record(z.string(), Entry)),
    }),
  ),
});

const NOT_IMPORTED: Record<string, string> = {
  agents: "OpenClaw's conversations and sign-ins are not imported.",
  state: 'Only its jobs and the heartbeat checklist are read.',
  cron: 'Only its jobs are read.',
};

export function isOpenClawHome(tree: Tree): boolean {
  const paths = [...tree.keys()];
  const hasState = paths.some(
    (path) => CONFIG.test(path) || /^(cron\/jobs\.json|state\/openclaw\.sqlite)$/i.test(path),
  );
  const hasWorkspace = paths.some((path) => /^workspace(-[^/]+)?(\/|$)/.test(path));
  return paths.some(standardName)
    ? hasState && hasWorkspace
    : hasState || paths.some((path) => /^workspace(-[^/]+)?\/soul\.md$/i.test(path));
}

export function planOpenClaw(tree: Tree): Plan {
  const skipped: Skipped[] = [];
  const configPath = [...tree.keys()].find((path) => CONFIG.test(path)) ?? '';
  const config = readJson(tree, configPath, Config, skipped)?.agents;
  const { folders, names, first } = findWorkspaces(tree, config, skipped);
  const workshops = [...folders.keys()].map((id) => `agents/${id}/agent/workshop-skills/`);
  const importedFolders = [...folders.values(), 'skills/', ...workshops];
  const take = (folder: string) => {
    const found = filesUnder(tree, folder, importedFolders);
    skipped.push(...found.skipped);
    return found.files;
  };

  const agents = new Map<string, AgentPlan>();
  const agentFor = (id = first) => {
    const agent = agents.get(id) ?? { id: validId(id), name: names.get(id), files: [], records: {} };
    agents.set(id, agent);
    return agent;
  };

  for (const [id, folder] of folders) {
    const others = [...folders.values()].filter((other) => other !== folder && other.startsWith(folder));
    const own = take(folder).filter(({ path }) => !others.some((other) => (folder + path).startsWith(other)));
    const learned = take(`agents/${id}/agent/workshop-skills/`).map((file) => ({
      ...file,
      path: `.agents/skills/${file.path}`,
    }));
    agentFor(id).files = [...own, ...learned.filter(({ path }) => !own.some((file) => file.path === path))];
  }

  const { schedules, checklists } = readJobs(tree, skipped);
  // A job that names `main` is the default agent's, whatever that is called.
  const ownerOf = (id: string | undefined) => agentFor(id === MAIN_AGENT && !folders.has(id) ? first : id);
  for (const { agent, ...schedule } of schedules) {
    const { records } = ownerOf(agent);
    records.schedules = [...(records.schedules ?? []), schedule];
  }
  for (const { agent, text } of checklists) addChecklist(ownerOf(agent), text, skipped);

  const personalSkills = take('skills/');
  skipped.push(...leftBehind(tree, importedFolders));
  return {
    source: 'openclaw',
    agents: [...agents.values()],
    personalSkills,
    timezone: config?.defaults?.userTimezone,
    skipped,
  };
}

function findWorkspaces(tree: Tree, config: z.infer<typeof Config>['agents'], skipped: Skipped[]) {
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
  for (const { id, workspace } of listed.length > 0 ? listed : [{ id: first, workspace: undefined }]) {
    const shared = config?.defaults?.workspace;
    const named = workspace ?? (id === first ? shared : shared && `${shared}/${id}`);
    const given = named?.replaceAll('\\', '/').replace(/\/$/, '');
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
      !folders.has(id.toLowerCase()) &&
      ![...folders.values()].some((known) => known.startsWith(folder))
    )
      folders.set(id.toLowerCase(), folder);
  }
  return { folders, first, names: new Map(listed.map(({ id, name }) => [id, name])) };
}

function validId(id: string): string {
  const plain = id
    .replace(/[^a-z0-9_-]/g, (other) => `-${other.codePointAt(0)?.toString(36)}`)
    .replace(/^[_-]+/, '');
  return plain.slice(0, 64) || 'agent';
}

function addChecklist(agent: AgentPlan, text: string, skipped: Skipped[]): void {
  const old = agent.files.find(({ path }) => standardName(path) === 'HEARTBEAT.md');
  const before = old ? ('body' in old ? old.body : readFileSync(old.file)) : Buffer.alloc(0);
  const known = decodeText(before);
  if (known?.text.includes(text.trim())) return;
  if (known?.damaged !== false) {
    const reason = `It belongs in HEARTBEAT.md, which is not UTF-8. Add it yourself: ${text.trim()}`;
    return void skipped.push({ path: `${agent.id}: the heartbeat's checklist`, reason });
  }

  const body = withText(before, withEnding(known.text, [text.trimEnd(), '']));
  agent.files = [
    ...agent.files.filter((file) => file !== old),
    { path: old?.path ?? 'HEARTBEAT.md', size: body.length, body },
  ];
}

/** What is not imported, with one entry for each file or folder at the top of the home. */
function leftBehind(tree: Tree, importedFolders: string[]): Skipped[] {
  const tops = new Map<string, string>();
  for (const [path, entry] of tree) {
    const [top = ''] = /^(\.\.\/)?[^/]*/.exec(path) ?? [];
    if (importedFolders.some((folder) => path.startsWith(folder)) || /^cron\/jobs\.json$/i.test(path))
      continue;
    const own =
      'skipped' in entry
        ? entry.skipped
        : 'link' in entry
          ? 'It is a link. Import what it leads to by itself.'
          : undefined;
    const secret = CONFIG.test(path)
      ? 'It may hold secrets. Only the list of agents and the time zone are read.'
      : undefined;
    tops.set(
      top,
      (top === path && (own ?? secret)) ||
        (top.startsWith('../')
          ? 'The settings do not name it as a workspace.'
          : (NOT_IMPORTED[top] ?? "It is OpenClaw's own.")),
    );
  }
  return [...tops].map(([path, reason]) => ({ path, reason }));
}
