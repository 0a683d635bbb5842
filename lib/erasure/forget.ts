import { AgentRecord, findAgent } from '../accounts/agents.ts';
import { scrubIndex } from '../memory/index/scrub-index.ts';
import { sessionSource } from '../memory/note-lines.ts';
import { recallsOf } from '../memory/recalled.ts';
import { MINUTE } from '../platform/clock.ts';
import { put, unchanged } from '../platform/record-type.ts';
import { CONTENDED, untilUncontended } from '../platform/records.ts';
import { saidBetween } from '../runs/epochs.ts';
import { defineJob, type JobContext } from '../runs/job.ts';
import { readMailbox, ringIfPossible } from '../runs/mailbox.ts';
import { phraseScrubber, scrubber, sentencePrints, type Unwanted } from './scrub.ts';
import { scrubDreams } from './scrub-dreams.ts';
import { isMemoryFile, linesWrittenBy, scrubFiles, textsOf } from './scrub-files.ts';
import { endEpoch, eraseIfDone, eraseSession, MARK, scrubHistory, sessionsOf } from './scrub-sessions.ts';
import { type Target, type Tombstone, TombstoneRecord } from './tombstones.ts';

type Prints = NonNullable<Tombstone['prints']>;

/** Carries out a tombstone. Every step can be repeated, and the agent is held until all are done. */
export const forgetJob = defineJob(
  TombstoneRecord,
  async (context, { key, value: tombstone }) => {
    const { user, agent } = context;
    const { target, through } = tombstone;
    if (!target) return undefined;
    const sessions = await sessionsOf(user, agent);
    for (const ref of sessions) await endEpoch(user, ref);
    for (const ref of sessions) await eraseIfDone(user, ref);

    const prints = tombstone.prints ?? (await printsOf(context, target, through));
    await user.records.commit([
      put(TombstoneRecord, key, { ...tombstone, prints }, { dueAt: user.clock.now() + MINUTE }),
    ]);
    const removed = await erase(context, target, through, prints);
    if (!(await scrubIndex(context))) return undefined;

    await user.records.shredTable();
    await untilUncontended(async () => {
      const record = await findAgent(user, agent);
      if (!record || record.value.deleting) return undefined;
      const result = await user.records.commit([
        put(
          AgentRecord,
          record.key,
          { ...record.value, forgetting: null, generation: user.newId() },
          { expect: unchanged(record) },
        ),
        put(TombstoneRecord, key, { ...tombstone, target: null, prints: null, removed }),
      ]);
      return result.ok || CONTENDED;
    });
    await Promise.all([user.records.shredTable(), user.records.shred(key)]);
    for (const ref of await sessionsOf(user, agent)) {
      if ((await readMailbox(user, ref)).length > 0) await ringIfPossible(user, ref);
    }
    return undefined;
  },
  { whileHeld: true, onRestart: true, afterFailureMs: MINUTE },
);

async function printsOf(
  { user, agent, workspace }: JobContext,
  target: Target,
  through: number,
): Promise<Prints> {
  if ('text' in target) return { files: [], replies: [] };
  if ('path' in target) {
    // A fact that has been moved from the note to another file is no longer the note's.
    const versions = (await textsOf(workspace, target.path))
      .filter(({ deleted }) => !deleted)
      .map(({ text }) => sentencePrints(text));
    return { files: versions[0] ?? [], replies: [...new Set(versions.flat())] };
  }
  // A reply may have quoted a file, so the session's sentences are not looked for in files.
  const said = await saidBetween(user, { agent, ...target }, 1, through + 1);
  return {
    files: await linesWrittenBy(workspace, new Set(said.map(({ runId }) => runId))),
    replies: [...new Set(said.flatMap(({ role, text }) => (role === 'user' ? sentencePrints(text) : [])))],
  };
}

async function erase(
  context: JobContext,
  target: Target,
  through: number,
  prints: Prints,
): Promise<Tombstone['removed']> {
  const { user, agent, workspace } = context;
  const phrase = 'text' in target ? target.text : undefined;
  const source =
    'path' in target ? target.path : 'session' in target ? sessionSource(target.session) : undefined;
  const derived: Unwanted = { phrase, source, prints: new Set(prints.files) };

  let messages = 'session' in target ? await eraseSession(user, { agent, ...target }, through) : 0;
  const byRole = {
    user: scrubber({ phrase }, MARK),
    assistant: scrubber({ phrase, prints: new Set(prints.replies) }, MARK),
  };
  for (const ref of await sessionsOf(user, agent))
    messages += await scrubHistory(user, ref, (text, role) => byRole[role](text));

  const session = 'session' in target ? target.session : undefined;
  for (const feature of context.features)
    await feature.onForget?.({ ...context, scrub: byRole.assistant, session });

  if ('path' in target) await workspace.purge(target.path);
  const [inMemory, inProse, inData] = [scrubber(derived), scrubber({ phrase }), phraseScrubber(phrase)];
  const scrubFor = (path: string) => {
    if (!/\.(md|markdown|txt)$/i.test(path)) return inData;
    return isMemoryFile(path) ? inMemory : inProse;
  };
  await scrubDreams(workspace, inMemory);
  const { files, skipped } = await scrubFiles(workspace, scrubFor);
  await user.records.purge(recallsOf(agent));
  return { files: files + Number('path' in target), messages, skipped };
}
