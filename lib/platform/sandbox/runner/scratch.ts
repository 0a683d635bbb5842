import { execFileSync } from 'node:child_process';
import { lstatSync, mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Command, Sent } from '../protocol.ts';
import { SCRATCH } from './system.ts';

/** Programs keep their caches in these folders, and nobody will miss them. */
const CACHE =
  /(^|\/)(\.cache|\.npm|\.shm|\.fontconfig|\.config\/(matplotlib|libreoffice)|__pycache__|node-compile-cache|hsperfdata_\w+)\//;

/** Makes the root that a command sees. It may write anywhere in it, and all of that is thrown away. */
export function makeScratch({ links, variables }: Command): void {
  for (const folder of ['/tmp', '/.shm', variables.HOME ?? ''])
    mkdirSync(SCRATCH + folder, { recursive: true });
  const all: Command['links'] = [['/node_modules', '/packages/node/node_modules'], ...links];
  const isInsideAnother = (path: string) => all.some(([other]) => path.startsWith(`${other}/`));
  for (const [path, target] of all.filter(([one]) => !isInsideAnother(one))) {
    mkdirSync(dirname(SCRATCH + path), { recursive: true });
    if (!lstatSync(SCRATCH + path, { throwIfNoEntry: false })) symlinkSync(target, SCRATCH + path);
  }
}

export function leftInScratch(files: string[]): Sent<'ended'>['notKept'] {
  return files
    .filter((path) => !CACHE.test(path))
    .slice(0, 100)
    .map((path) => ({ path: `/${path}`, kind: 'outside' }));
}

export function clearScratch(): void {
  removeTree(SCRATCH);
}

/** Removes a tree, even one whose folders a program has made read-only. */
export function removeTree(path: string): void {
  try {
    rmSync(path, { recursive: true, force: true });
  } catch {
    execFileSync('chmod', ['-R', 'u+rwx', path]);
    rmSync(path, { recursive: true, force: true });
  }
}
