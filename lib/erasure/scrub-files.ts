import pMap from 'p-map';
import { DREAMS } from '../memory/dreaming/diary.ts';
import { HANDOFF, NO_STANDING, withStanding } from '../memory/handoff.ts';
import { isFileFault } from '../platform/fault.ts';
import { standardName } from '../workspace/prompt-files.ts';
import { revise } from '../workspace/revise.ts';
import { decodeText } from '../workspace/text.ts';
import type { FileVersion, Workspace } from '../workspace/workspace.ts';
import { linePrint, sentencePrints } from './scrub.ts';

const CONCURRENCY = 8;

/** The files that hold what the agent remembers, as against the user's documents. */
export function isMemoryFile(path: string): boolean {
  return standardName(path) !== undefined || [HANDOFF, DREAMS].includes(path) || /^\.?memory\//.test(path);
}

/** Every version that has text, newest first. */
export async function textsOf(
  workspace: Workspace,
  path: string,
): Promise<(FileVersion & { text: string })[]> {
  const versions: FileVersion[] = [];
  for await (const version of workspace.versions(path)) versions.push(version);
  const read = async (version: FileVersion) => {
    const file = version.deleted ? undefined : await workspace.read(path, version.id);
    return { ...version, text: (file && decodeText(file.body)?.text) ?? '' };
  };
  return pMap(versions, read, { concurrency: CONCURRENCY });
}

/** Fingerprints of the lines that these runs added to memory files. */
export async function linesWrittenBy(workspace: Workspace, runs: Set<string>): Promise<string[]> {
  const paths = [...(await workspace.everyPath())].filter((path) => isMemoryFile(path) && path !== HANDOFF);
  const added = await eachReadable(paths, async (path) => {
    // A line that the file has ever held is not new, however a run then reformatted it.
    const known = new Set<string>();
    return (await textsOf(workspace, path)).toReversed().flatMap(({ author, text }) => {
      const lines = text.split('\n').filter((line) => !line.startsWith('#'));
      const fresh = lines
        .flatMap((line) => [linePrint(line), ...sentencePrints(line)])
        .filter((print) => !known.has(print));
      for (const print of fresh) known.add(print);
      return runs.has(author.replace(/^run:/, '')) ? fresh : [];
    });
  });
  return added.results.flat();
}

/** Scrubs each file, and erases each old version that scrubbing would change. */
export async function scrubFiles(workspace: Workspace, scrubFor: (path: string) => (text: string) => string) {
  const { results, skipped } = await eachReadable([...(await workspace.everyPath())], async (path) => {
    const scrub = scrubFor(path);
    const current = await workspace.read(path);
    // What is left of an untrusted line is a new line, and must not come out trusted.
    const writer = {
      author: 'system',
      trust: current?.untrusted.length ? ('untrusted' as const) : ('trusted' as const),
    };
    // The handoff's summary may say the same in other words, and so may each of its versions.
    const change = (text: string) =>
      path === HANDOFF ? withStanding(scrub(text), NO_STANDING) : scrub(text);
    const changed =
      Boolean(current && decodeText(current.body)) && (await revise(workspace, path, writer, change));
    const old = (await textsOf(workspace, path)).slice(current ? 1 : 0).filter(({ deleted }) => !deleted);
    const held = old.filter(({ text }) => path === HANDOFF || scrub(text) !== text);
    for (const { id } of held) await workspace.purgeVersion(path, id);
    return changed && path !== HANDOFF;
  });
  return { files: results.filter(Boolean).length, skipped };
}

/** A file that cannot be read or written is reported, and holds up no other. */
async function eachReadable<T>(paths: string[], visit: (path: string) => Promise<T>) {
  const results: T[] = [];
  const skipped: string[] = [];
  const visitSafely = async (path: string) => {
    try {
      results.push(await visit(path));
    } catch (error) {
      if (!isFileFault(error)) throw error;
      skipped.push(path);
    }
  };
  await pMap(paths, visitSafely, { concurrency: CONCURRENCY });
  return { results, skipped };
}
