import type { IndexFolder } from '../index-folder.ts';

/** On a laptop the folder is the stored index itself, so there is nothing to copy. */
export function diskIndexFolder(path: string): IndexFolder {
  return {
    path,
    fetch: async () => true,
    publish: async () => [],
    prune: async () => undefined,
    release: async () => undefined,
  };
}
