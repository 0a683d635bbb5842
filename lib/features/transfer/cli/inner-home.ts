import { CONFIG, filesUnder, type Skipped, subtree, type Tree } from '../../../cli/file-tree.ts';
import { standardName } from '../../../core/workspace/prompt-files.ts';
import { isOpenClaws, OPENCLAWS_OWN } from './home-folders.ts';
import { isOpenClawHome, planOpenClaw } from './openclaw.ts';
import type { Plan } from './plan.ts';

const HOME = /^(.*\/)?\.(openclaw|clawdbot|moltbot)\//;

/** The homes in a tree, the nearest first. */
function homesIn(tree: Tree): string[] {
  const folders = [...new Set([...tree.keys()].flatMap((path) => HOME.exec(path)?.[0] ?? []))];
  return folders.filter((one) => isOpenClawHome(subtree(tree, one))).sort((a, b) => a.length - b.length);
}

const standardFilesIn = (tree: Tree, folder: string) =>
  [...tree.keys()].filter((path) => path.startsWith(folder) && standardName(path.slice(folder.length)))
    .length;

/** Finds an OpenClaw home inside the source. The source may be a workspace itself, or have workspaces beside the home. */
export function planWithin(tree: Tree): Plan | undefined {
  const [folder] = homesIn(tree);
  if (!folder) return undefined;

  // Many a project has an AGENTS.md, so the source counts as the workspace only if it is no less like one than the home's.
  const own = standardFilesIn(tree, '');
  if (own > 0 && own >= standardFilesIn(tree, `${folder}workspace/`)) {
    const outer = filesUnder(
      withoutInternals(new Map([...tree].filter(([path]) => !path.startsWith(folder)))),
      '',
    );
    const plan = planOpenClaw(subtree(tree, folder), outer.files);
    const inSource = (one: Skipped) =>
      [...tree.keys()].some((path) => path.startsWith(folder + one.path))
        ? { ...one, path: folder + one.path }
        : one;
    return { ...plan, skipped: [...outer.skipped, ...plan.skipped.map(inSource)] };
  }

  const parent = folder.replace(/[^/]+\/$/, '');
  const beside = [...subtree(tree, parent)].filter(([path]) => !HOME.test(path));
  const moved = beside.map(
    ([path, entry]) =>
      [`../${path}`, 'link' in entry && entry.link ? { link: `../${entry.link}` } : entry] as const,
  );
  const plan = planOpenClaw(new Map([...subtree(tree, folder), ...moved]));
  const elsewhere = new Set(
    [...tree.keys()].filter((path) => !path.startsWith(parent)).map((path) => partApartFrom(parent, path)),
  );
  const reason = `It is outside ${parent}, where OpenClaw's home was found.`;
  return { ...plan, skipped: [...plan.skipped, ...[...elsewhere].map((path) => ({ path, reason }))] };
}

/** A path up to its first name that `folder` does not share. */
function partApartFrom(folder: string, path: string): string {
  const [shared, names] = [folder.split('/'), path.split('/')];
  return names.slice(0, names.findIndex((name, index) => name !== shared[index]) + 1).join('/');
}

/** In a workspace that is also a home, these are OpenClaw's. A folder of the same name with other things in it is not. */
const INTERNAL =
  /^(identity\/(?=device)|devices\/(?=paired|pending)|state\/(?=openclaw\.sqlite)|browser\/[^/]+\/user-data\/|agents\/[^/]+\/(agent|sessions)\/)/;

/** Leaves out OpenClaw's own folders, because some workspaces contain an OpenClaw home, or are one. */
export function withoutInternals(tree: Tree): Tree {
  const homes = homesIn(tree);
  const isHome = [...tree.keys()].some((path) => CONFIG.test(path));
  return new Map(
    [...tree].map(([path, entry]) => {
      const home = HOME.exec(path)?.[0];
      if (home && homes.includes(home))
        return [home.slice(0, -1), { skipped: 'It is another OpenClaw home. Import it by itself.' }];
      if (home) {
        const [top = ''] = path.slice(home.length).split('/');
        const isOwn = isOpenClaws(top);
        return isOwn ? [home + top, { skipped: OPENCLAWS_OWN }] : [path, entry];
      }
      const folder = isHome ? INTERNAL.exec(path)?.[0] : undefined;
      if (folder === undefined) return [path, entry];
      return [folder.split('/').length > 2 ? folder.slice(0, -1) : path, { skipped: OPENCLAWS_OWN }];
    }),
  );
}
