import pMap from 'p-map';
import { labelledNames } from '../../../core/workspace/labelled-names.ts';
import { Fault, isFileFault } from '../../../platform/fault.ts';
import { giveWay } from '../../../platform/give-way.ts';
import { PACKAGE_FOLDER } from '../../../platform/sandbox/bounds.ts';
import type { RunnerClient } from '../../../platform/sandbox/runner-client.ts';
import { isScript } from '../../files/index.ts';
import type { Job } from '../execution.ts';

const CONCURRENCY = 16;
const MAX_COPY_BYTES = 512 * 1024 * 1024;

/** Brings a runner's copy up to date, by sending only what differs. Returns a remark if a file had to be left out. */
export async function sendChanges(runner: RunnerClient, { view, signal }: Job): Promise<string[]> {
  const entries = [...view.entries.values()];
  if (entries.reduce((sum, { size }) => sum + size, 0) > MAX_COPY_BYTES)
    throw new Fault(
      'too_large',
      `The sandbox takes a workspace of up to ${MAX_COPY_BYTES / 2 ** 20} MiB. Use the other tools.`,
    );
  const stale = entries.filter(({ key, stamp }) => runner.stamps.get(key) !== stamp);
  const outdated = stale.map(({ key }) => key).filter((path) => runner.stamps.has(path));
  // The runner has more files than those that are current or outdated only if some have been deleted.
  if (runner.stamps.size > entries.length - stale.length + outdated.length)
    outdated.push(...[...runner.stamps.keys()].filter((path) => !view.entries.has(path)));
  if (outdated.length > 0) await runner.remove(outdated);

  let leftOut = 0;
  const send = async ({ key: path, stamp }: { key: string; stamp: string }) => {
    const file = PACKAGE_FOLDER.test(path)
      ? undefined
      : await view
          .read(path)
          .catch((error: unknown) => (isFileFault(error) ? undefined : Promise.reject(error)));
    if (!file) {
      leftOut++;
      return void runner.stamps.set(path, stamp);
    }
    const label = file.untrusted.length === 0 ? undefined : isScript(path) ? 'script' : 'data';
    await runner.put({ path, stamp, etag: file.etag, modifiedAt: file.at, label }, file.body);
  };
  await pMap(stale, send, { concurrency: CONCURRENCY, signal });
  return leftOut > 0
    ? [
        `The sandbox lacks ${leftOut} of the workspace's files: they cannot be read, or are in a folder of packages.`,
      ]
    : [];
}

/** For each copy, the folders on each file's path that hold a labelled name. Testing a name costs a hash. */
const tested = new WeakMap<RunnerClient['stamps'], { stamp: string; byPath: Map<string, string[]> }>();

/** A command that lists one of these folders has seen a name that a tainted run chose. The root is the empty path. */
export async function foldersWithLabelledNames(
  { stamps }: RunnerClient,
  { context, view }: Job,
): Promise<string[]> {
  const isLabelled = await labelledNames(context);
  if (isLabelled.stamp === '') return [];
  const earlier = tested.get(stamps);
  const byPath = earlier?.stamp === isLabelled.stamp ? earlier.byPath : new Map<string, string[]>();
  tested.set(stamps, { stamp: isLabelled.stamp, byPath });
  for (const path of [...view.entries.keys()].filter((one) => !byPath.has(one))) {
    const names = path.split('/');
    byPath.set(
      path,
      names.flatMap((name, index) => (isLabelled(name) ? [names.slice(0, index).join('/')] : [])),
    );
    await giveWay();
  }
  return [...new Set([...byPath].flatMap(([path, folders]) => (view.entries.has(path) ? folders : [])))];
}
