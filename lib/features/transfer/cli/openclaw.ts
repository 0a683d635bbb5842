import { readFileSync } from 'node:fs';
import { CONFIG, filesUnder, type Skipped, type SourceFile, type Tree } from '../../../cli/file-tree.ts';
import { MAIN_AGENT } from '../../../core/accounts/agents.ts';
import { standardName } from '../../../core/workspace/prompt-files.ts';
import { withText } from '../../../core/workspace/with-text.ts';
import { withEnding } from '../../../text/sections.ts';
import { decodeText } from '../../../text/text.ts';
import { carryFromHome, leftBehind } from './home-folders.ts';
import { readJobs } from './openclaw-jobs.ts';
import { Config, findWorkspaces, validId } from './openclaw-workspaces.ts';
import { type AgentPlan, type Plan, readJson } from './plan.ts';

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

/** `outer` holds the files of a workspace that has this home inside it. They are the first agent's. */
export function planOpenClaw(tree: Tree, outer?: SourceFile[]): Plan {
  const skipped: Skipped[] = [];
  const configPath = [...tree.keys()].find((path) => CONFIG.test(path)) ?? '';
  const config = readJson(tree, configPath, Config, skipped)?.agents;
  const { folders, names, places, first } = findWorkspaces(tree, config, skipped, outer !== undefined);
  const ids = [...new Set([...(outer ? [first] : []), ...folders.keys()])];
  const imported = [...folders.values(), 'skills/', ...ids.map(workshopOf)];
  const take = (folder: string) => {
    const found = filesUnder(tree, folder, imported);
    skipped.push(...found.skipped);
    return found.files;
  };

  const agents = new Map<string, AgentPlan>();
  const agentFor = (id = first) => {
    const agent = agents.get(id) ?? {
      id: validId(id),
      name: names.get(id),
      files: [],
      places: places.get(id),
      records: {},
    };
    agents.set(id, agent);
    return agent;
  };

  for (const id of ids) {
    const folder = folders.get(id);
    const others = [...folders.values()].filter(
      (other) => folder && other !== folder && other.startsWith(folder),
    );
    const own = folder
      ? take(folder).filter(({ path }) => !others.some((other) => (folder + path).startsWith(other)))
      : (outer ?? []);
    const learned = take(workshopOf(id)).map((file) => ({ ...file, path: `.agents/skills/${file.path}` }));
    addFiles(agentFor(id), [...own, ...learned]);
  }

  // A job that names `main` is the default agent's, whatever that is called.
  const ownerOf = (id: string | undefined) => agentFor(id === MAIN_AGENT && !folders.has(id) ? first : id);
  const carried = addJobs(tree, ownerOf, imported, skipped);
  const personalSkills = take('skills/');
  return {
    source: 'openclaw',
    agents: [...agents.values()],
    personalSkills,
    timezone: config?.defaults?.userTimezone,
    skipped: [...skipped, ...leftBehind(tree, [...imported, ...carried])],
  };
}

const workshopOf = (id: string) => `agents/${id}/agent/workshop-skills/`;

/** Of two files with one path, the first stays. */
function addFiles(agent: AgentPlan, files: SourceFile[]): void {
  const taken = new Set(agent.files.map(({ path }) => path));
  agent.files = [...agent.files, ...files.filter(({ path }) => taken.size < taken.add(path).size)];
}

/** Returns what came with the jobs from the top of the home, each with a slash at its end. */
function addJobs(
  tree: Tree,
  ownerOf: (id: string | undefined) => AgentPlan,
  imported: string[],
  skipped: Skipped[],
): string[] {
  const { schedules, checklists } = readJobs(tree, skipped);
  const carried = new Map<string, SourceFile[]>();
  const filesAt = (top: string) => {
    if (imported.some((folder) => folder.startsWith(`${top}/`)) || /^workspace(-|$)/.test(top)) return [];
    if (!carried.has(top)) {
      const found = filesUnder(new Map([...tree].filter(([path]) => `${path}/`.startsWith(`${top}/`))), '');
      if (found.files.length > 0) skipped.push(...found.skipped);
      carried.set(top, found.files);
    }
    return carried.get(top) ?? [];
  };

  for (const { agent, name, item } of schedules) {
    const owner = ownerOf(agent);
    const { message, files } = carryFromHome(item.message, filesAt);
    addFiles(owner, files);
    owner.records.schedules = [...(owner.records.schedules ?? []), { name, item: { ...item, message } }];
  }
  for (const { agent, text } of checklists) addChecklist(ownerOf(agent), text, skipped);
  return [...carried].flatMap(([top, files]) => (files.length > 0 ? `${top}/` : []));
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
