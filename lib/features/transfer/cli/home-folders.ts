import { CONFIG, type Skipped, type SourceFile, type Tree } from '../../../cli/file-tree.ts';
import { WORKSPACE_ROOT } from '../../../core/workspace/aliases.ts';

export const OPENCLAWS_OWN = "It is OpenClaw's own.";

/** What OpenClaw itself keeps at the top of its home. Anything else there is the owner's. */
const OWN =
  /^(agents|browser|cache|canvas|completions|credentials|cron|delivery-queue|devices|extensions|identity|locks|logs|media|memory|plugins|sandboxes|state|subagents|tasks|tmp|(exec-approvals|update-check|node|workspace-state)\.json|(openclaw|clawdbot|moltbot)\.json.*)$/i;

export const isOpenClaws = (top: string) => OWN.test(top);

const NOT_IMPORTED = new Map([
  ['agents', "OpenClaw's conversations and sign-ins are not imported."],
  ['state', 'Only its jobs and the heartbeat checklist are read.'],
  ['cron', 'Only its jobs are read.'],
]);

/** The folder of the workspace that takes what a job uses from the home. */
const CARRIED = 'openclaw-home/';
const IN_HOME = /(?:~|\$HOME|\$\{HOME\}|(?:\/[\w.-]+){1,8})\/\.(?:openclaw|clawdbot|moltbot)\/([\w.-]*\w)/g;

/**
 * A job may run a script that its owner keeps in the home, outside any workspace. Such a file or folder moves into the
 * workspace, and the job is given its new path.
 */
export function carryFromHome(given: string, filesAt: (top: string) => SourceFile[]) {
  const found = new Set<SourceFile[]>();
  const message = given.replace(IN_HOME, (path, top: string) => {
    const files = OWN.test(top) ? [] : filesAt(top);
    found.add(files);
    return files.length > 0 ? `${WORKSPACE_ROOT}/${CARRIED}${top}` : path;
  });
  return { message, files: [...found].flat().map((file) => ({ ...file, path: CARRIED + file.path })) };
}

/** What is not imported, with one entry for each file or folder at the top of the home. */
export function leftBehind(tree: Tree, imported: string[]): Skipped[] {
  const tops = new Map<string, string>();
  for (const [path, entry] of tree) {
    const [top = ''] = /^(\.\.\/)?[^/]*/.exec(path) ?? [];
    if (imported.some((folder) => `${path}/`.startsWith(folder) && !('link' in entry && top === path)))
      continue;
    if (/^cron\/jobs\.json$/i.test(path)) continue;

    if (top !== path) tops.set(top, reasonFor(top));
    else if ('skipped' in entry) tops.set(top, entry.skipped);
    else tops.set(top, 'link' in entry ? 'It is a link. Import what it leads to by itself.' : reasonFor(top));
  }
  return [...tops].map(([path, reason]) => ({ path, reason }));
}

function reasonFor(top: string): string {
  if (CONFIG.test(top)) return 'It may hold secrets. Only the list of agents and the time zone are read.';
  if (top.startsWith('../')) return 'The settings do not name it as a workspace.';
  if (top === 'workspace')
    return 'The agent has another workspace. To bring this one, import it by itself with --agent.';
  if (OWN.test(top)) return NOT_IMPORTED.get(top) ?? OPENCLAWS_OWN;
  return 'It is outside every workspace, and no job names it. To bring it, move it into a workspace.';
}
