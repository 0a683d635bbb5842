import { HOME, WORKSPACE_ROOT } from '../../../core/workspace/aliases.ts';
import type { Job } from '../execution.ts';

const UNDER_HOME = /(?:~|\$HOME|\$\{HOME\})"?\/([\p{L}\p{N}_][\p{L}\p{N}_.-]{0,59})(\/?)/gu;
const MAX_LINKS = 100;

/**
 * `~/notes.md` means the workspace's file. Real programs fill the home folder with caches, so it cannot be the workspace
 * itself: each name that the command gives under it is a link instead.
 */
export function homeLinks({ command, view }: Job): [string, string][] {
  const isFolder = (name: string) => [...view.entries.keys()].some((path) => path.startsWith(`${name}/`));
  // `mkdir` fails on a link that leads nowhere, so only a name that looks like a file's may be new.
  const names = [...command.matchAll(UNDER_HOME)]
    .slice(0, MAX_LINKS)
    .flatMap(([, name = '', slash]) =>
      (name.includes('.') && !slash) || view.entries.has(name) || isFolder(name) ? name : [],
    );
  return [...new Set(names)].map((name) => [`${HOME}/${name}`, `${WORKSPACE_ROOT}/${name}`]);
}
