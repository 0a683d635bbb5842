import { isBackground } from '../../../platform/platform.ts';
import { LAST_CHARACTER } from '../../../platform/table.ts';
import type { UserScope } from '../../../platform/user-scope.ts';
import { HeadRecord } from '../../runs/head.ts';
import type { JobContext } from '../../runs/job.ts';
import { keys } from '../../runs/keys.ts';

/**
 * Erases the journal of each epoch that has ended, with its blobs. Only a session's current epoch is ever read, and the
 * next one's opening has the summary. A background session's rows expire by themselves, and leave their blobs to this.
 */
export async function dropOldJournals({ user, agent, signal }: JobContext): Promise<'more' | undefined> {
  const prefix = keys.allJournals(agent);
  const placeOf = (key: string) => {
    const [session = '', epoch = ''] = key.slice(prefix.length).split('/');
    return { session, epoch, folder: keys.journal({ agent, session }, epoch) };
  };
  const withRows = await foldersWithRows(user, prefix, placeOf);
  const withBlobs = (await user.records.keysWithBlobs(prefix)).map((key) => placeOf(key).folder);

  for (const folder of new Set([...withRows, ...withBlobs])) {
    const { session, epoch } = placeOf(folder);
    // The head is read after the listing, so an epoch that is not its own can never become so.
    const head = (await user.records.get(HeadRecord, keys.head({ agent, session })))?.value;
    // A blob is stored before its row, so one with no row may be the opening that a worker is about to commit.
    const mayBeOpening = !withRows.has(folder) && head !== undefined && head.leaseUntil !== null;
    if (head?.epoch?.id === epoch || mayBeOpening) continue;
    await user.records.purge(folder);
    if (signal.aborted) return 'more';
  }
  return undefined;
}

/** Reads one row of each chat epoch. Background sessions sort last. */
async function foldersWithRows(
  user: UserScope,
  prefix: string,
  placeOf: (key: string) => { session: string; folder: string },
): Promise<Set<string>> {
  const folders = new Set<string>();
  for (let after: string | undefined; ; ) {
    const [key] = await user.records.keys({ prefix, after, limit: 1 });
    if (key === undefined || isBackground(placeOf(key).session)) return folders;
    folders.add(placeOf(key).folder);
    after = placeOf(key).folder + LAST_CHARACTER;
  }
}
