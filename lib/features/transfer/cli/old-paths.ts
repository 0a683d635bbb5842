import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { posix } from 'node:path';
import { z } from 'zod';
import { Alias, aliasProblem, HOME, STANDARD_ALIASES } from '../../../core/workspace/aliases.ts';
import { pathsNamedIn } from '../../../text/named-paths.ts';
import { decodeText } from '../../../text/text.ts';
import type { AgentPlan, Plan, PlannedFile } from './plan.ts';

const MAX_FILE_BYTES = 512 * 1024;
const MAX_FILES_READ = 5000;

const SCRIPT = /\.(py|[cm]?js|ts|sh|bash|rb|pl)$/i;
const INSTRUCTIONS = /(^|\/)skill\.md$|^(agents|tools|heartbeat)\.md$/i;

/** Where OpenClaw puts a workspace, under each name that it has had. */
const USUAL_PLACE = /^.*?\/(\.(openclaw|clawdbot|moltbot)\/workspace(-[^/]+)?|clawd(-[^/]+)?)(?=\/|$)/;
const NO_WORKSPACE = /^\/(root|(home|Users)(\/[^/]+)?|opt|var|srv|mnt)$|\/\.(openclaw|clawdbot|moltbot)$/;

const Message = z.object({ message: z.string() });

const messagesOf = ({ records }: AgentPlan) =>
  (records.schedules ?? []).flatMap(({ item }) => Message.safeParse(item).data?.message ?? []);

const absolute = (path: string) => path.replace(/^~(?=\/)/, HOME).replace(/\/$/, '');

/** Gives each agent, as its aliases, the absolute paths at which its workspace used to be. */
export function addOldPaths(plan: Plan, spool: string): void {
  const shared = namedBy(plan.personalSkills.flatMap(textOf));
  for (const agent of plan.agents) {
    const place = placeOf(agent.files, spool);
    const known = [...(agent.places ?? []).map(absolute), ...(place ? [place, fromHome(place)] : [])];
    const named = namedBy([
      ...messagesOf(agent),
      ...agent.files.filter(isRead).slice(0, MAX_FILES_READ).flatMap(textOf),
    ]);
    const others = plan.agents.flatMap((other) => (other === agent ? [] : (other.places ?? [])));
    const roots = rootsAmong([...named, ...shared], agent.files, known, others);

    const paths: string[] = [];
    for (const path of new Set([...roots, ...known])) {
      const isFit =
        Alias.safeParse(path).success && !NO_WORKSPACE.test(path) && !STANDARD_ALIASES.includes(path);
      if (isFit && !aliasProblem([...paths, path])) paths.push(path);
    }
    agent.records.aliases = paths.map((path) => ({ name: path, item: { path } }));
  }
}

const isRead = ({ path }: PlannedFile) => SCRIPT.test(path) || INSTRUCTIONS.test(path);

function textOf(file: PlannedFile): string[] {
  if (!isRead(file) || file.size > MAX_FILE_BYTES) return [];
  try {
    return [decodeText('body' in file ? file.body : readFileSync(file.file))?.text ?? ''];
  } catch {
    // The report names the file when it is sent.
    return [];
  }
}

function namedBy(texts: string[]): string[] {
  return [...new Set(texts.flatMap(pathsNamedIn).filter((path) => /^~?\//.test(path)))].map(absolute);
}

/** The folder on this machine that holds the workspace. An archive has none. */
function placeOf(files: PlannedFile[], spool: string): string | undefined {
  // A link's file is elsewhere, so the place is the one that most files agree on.
  const votes = new Map<string, number>();
  for (const one of files) {
    if (!('file' in one) || one.file.startsWith(spool) || !one.file.endsWith(`/${one.path}`)) continue;
    const place = one.file.slice(0, -one.path.length - 1);
    votes.set(place, (votes.get(place) ?? 0) + 1);
  }
  return [...votes].sort(([, a], [, b]) => b - a)[0]?.[0];
}

const fromHome = (path: string) =>
  path.startsWith(`${homedir()}/`) ? HOME + path.slice(homedir().length) : path;

/**
 * A named path shows where the workspace was if it starts at one of OpenClaw's usual places with this workspace's name,
 * or if it ends with the path of one of this workspace's scripts. Another agent's workspace is never taken.
 */
function rootsAmong(named: string[], files: PlannedFile[], known: string[], others: string[]): string[] {
  const scripts = new Set(files.flatMap(({ path }) => (SCRIPT.test(path) ? path : [])));
  const own = new Set(known.map((path) => posix.basename(path)));
  const theirs = new Set(others.map((path) => posix.basename(path)).filter((name) => !own.has(name)));

  return named.flatMap((path) => {
    // A sandbox leads a home's `skills` to the personal skills only if the home's workspace is an alias.
    const home = /^.*\/\.openclaw(?=\/skills\/)/.exec(path)?.[0];
    if (home) return `${home}/${[...own].find((name) => name.startsWith('workspace')) ?? 'workspace'}`;

    const usual = USUAL_PLACE.exec(path)?.[0];
    const name = posix.basename(usual ?? '');
    if (usual && theirs.has(name)) return [];
    if (usual && (own.has(name) || (others.length === 0 && !name.includes('-')))) return usual;

    const names = path.split('/');
    const cut = names.findIndex((_, index) => index > 1 && scripts.has(names.slice(index).join('/')));
    const root = names.slice(0, cut).join('/');
    // A bare file name is too little to go by, unless the folder is like a workspace.
    const isLikely = cut < names.length - 1 || root === usual || own.has(posix.basename(root));
    return cut > 0 && isLikely && (!usual || root === usual) ? root : [];
  });
}
