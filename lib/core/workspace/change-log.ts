import { z } from 'zod';
import { DAY, MINUTE, SECOND } from '../../platform/clock.ts';
import { derivedId } from '../../platform/ids.ts';
import { BOOKKEEPING, topicUnder } from '../../platform/record-policies.ts';
import { put, recordType, remove, unchanged, type Write } from '../../platform/record-type.ts';
import { whenDue } from '../../platform/sweep.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import { HANDOFF } from './memory-files.ts';
import { ownedBy } from './owned-by.ts';
import { IMPORT_AUTHOR, TEMPLATE_AUTHOR } from './provenance.ts';

/** A burst of changes is indexed together. A search does not wait for this. */
const INDEX_AFTER_MS = 5 * SECOND;

/** Something that the index has yet to read. */
export const ChangeRecord = recordType(
  'change',
  z.object({
    source: z.string(),
    /** False while the write may still be under way, so that reading the source proves nothing yet. */
    landed: z.boolean(),
    at: z.number(),
  }),
  BOOKKEEPING,
);

/** Falls due while an agent has changes. */
export const IndexingRecord = recordType(
  'indexing',
  z.object({ agent: z.string(), failures: z.number() }),
  BOOKKEEPING,
);

export const changesOf = (agent: string) => `${ownedBy(agent)}change/`;
export const indexingKey = (agent: string) => `${ownedBy(agent)}indexing`;

/** How the path of each copy starts that is kept of a file which the agent sent. */
export const SENT_COPIES = 'attachments/sent-';

const isHandoff = (path: string) => path.toLowerCase() === HANDOFF;

/** Every file is indexed, but for installed packages and for what only repeats what is elsewhere. */
export function isSearchable(path: string): boolean {
  return !isHandoff(path) && !path.startsWith(SENT_COPIES) && !/(^|\/)(node_modules|\.git)\//.test(path);
}

/** Whether a file is indexed as a note, which is what recall draws on. */
export function isIndexed(path: string): boolean {
  return /\.(md|markdown)$/i.test(path) && isSearchable(path);
}

export function askForIndexing(user: UserScope, agent: string, afterMs = INDEX_AFTER_MS): Write {
  return put(
    IndexingRecord,
    indexingKey(agent),
    { agent, failures: 0 },
    { dueAt: user.clock.now() + afterMs },
  );
}

export function putChange(
  user: UserScope,
  agent: string,
  source: string,
  operation: string,
  landed: boolean,
): Write {
  const key = changesOf(agent) + derivedId(source, operation);
  return put(ChangeRecord, key, { source, landed, at: user.clock.now() });
}

/** Falls due when something has changed that the agent may be waiting on. */
export const ChangedRecord = recordType('changed', z.object({ agent: z.string() }), BOOKKEEPING);
export const changedKey = (agent: string) => `${ownedBy(agent)}changed`;

/** This record's version changes with any of the agent's files, for a client that is catching up. */
export const FilesChangedRecord = recordType('files-changed', z.null(), {
  ...BOOKKEEPING,
  changes: topicUnder('files', (agent) => filesChangedKey(agent)),
});

const filesChangedKey = (agent: string) => `${ownedBy(agent)}files-changed`;
export const FILES_CHANGED_KEPT_MS = 30 * DAY;

/** This record's version changes with any of the user's skills, so that a scan of them can be cached until then. */
export const SkillsChangedRecord = recordType('skills-changed', z.null(), BOOKKEEPING);
export const SKILLS_KEY = 'skills-changed';
export const putSkillsChanged = () => put(SkillsChangedRecord, SKILLS_KEY, null);

/** Records changes before making them, so that no crash can leave one unindexed or unnoticed. */
export async function logged<T>(
  { user, agent }: { user: UserScope; agent: string },
  paths: string[],
  { author, operation }: { author: string; operation: string },
  change: () => Promise<T>,
): Promise<T> {
  if (author === TEMPLATE_AUTHOR || paths.every(isHandoff)) return change();
  const indexed = paths.filter(isSearchable);
  const record = (landed: boolean) =>
    user.records.commit([
      put(ChangedRecord, changedKey(agent), { agent }, { dueAt: user.clock.now() + (landed ? 0 : MINUTE) }),
      ...(landed
        ? [
            put(FilesChangedRecord, filesChangedKey(agent), null, {
              expiresAt: user.clock.now() + FILES_CHANGED_KEPT_MS,
            }),
          ]
        : []),
      ...indexed.map((path) => putChange(user, agent, path, operation, landed)),
      // Each step of an import puts the indexer off, so that the two do not compete.
      ...(indexed.length > 0 || author === IMPORT_AUTHOR ? [askForIndexing(user, agent)] : []),
      ...(paths.some((path) => /^(\.agents\/)?skills\//.test(path)) ? [putSkillsChanged()] : []),
    ]);

  await record(false);
  const result = await change();
  // The change stands either way: without this, its readers only wait a while before trusting what they read.
  await record(true).catch(() => undefined);
  return result;
}

/** The name by which the log and the index know one exchange of a conversation. */
export const conversationSource = (session: string, position: number) => `session:${session}/${position}`;

/**
 * Empties the log in an app that has no feature to read it. If a feature has a job for this record, that job runs
 * instead.
 */
export const discardChanges = whenDue(IndexingRecord, async (user, job) => {
  await user.records.purge(changesOf(job.value.agent));
  await user.records.commit([remove(job.key, unchanged(job))]);
});
