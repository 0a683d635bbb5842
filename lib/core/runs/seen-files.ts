import type { Entry, Journal, SeenFileVersion } from './journal.ts';

/**
 * A file as the model knew it when it made its latest calls. A read among those calls counts only if the
 * file was unknown before: the calls beside it were composed without its result.
 */
export function lastSeen(journal: Journal, path: string): SeenFileVersion | undefined {
  const step = journal.findLastIndex(({ kind }) => kind === 'reply');
  let readInThisStep: SeenFileVersion | undefined;
  for (const [index, entry] of [...journal.entries()].reverse()) {
    const seen = versionSeenIn(entry, path);
    if (!seen) continue;
    if (index > step && entry.kind === 'result' && !entry.changed) readInThisStep ??= seen;
    else return readInThisStep?.etag === seen.etag && seen.partly ? readInThisStep : seen;
  }
  return readInThisStep;
}

function versionSeenIn(entry: Entry, path: string): SeenFileVersion | undefined {
  if (entry.kind === 'reply') return entry.approved?.find((saw) => saw.path === path);
  if (entry.kind === 'result') return entry.saw?.path === path ? entry.saw : undefined;
  if (entry.kind === 'message' && entry.removedFiles.includes(path)) return { path, etag: null };
  const files = entry.kind === 'opening' ? entry.files : entry.kind === 'message' ? entry.changedFiles : [];
  const file = files.find((shown) => shown.path === path);
  return file && { path, etag: file.etag, partly: !file.whole };
}
