import { AgentRecord, findAgent } from '../accounts/agents.ts';
import { scrubIndex } from '../memory/index/scrub-index.ts';
import { recallsOf } from '../memory/recalled.ts';
import { MINUTE } from '../platform/clock.ts';
import { put, unchanged } from '../platform/record-type.ts';
import { CONTENDED, untilUncontended } from '../platform/records.ts';
import type { ForgetContext } from '../runs/feature.ts';
import { defineJob, type JobContext } from '../runs/job.ts';
import { readMailbox, ringIfPossible } from '../runs/mailbox.ts';
import type { Removed, Unreached } from './matches.ts';
import { Order } from './order.ts';
import { surveyAll } from './preview.ts';
import { MARK, Scrubber } from './scrub.ts';
import { scrubDreams } from './scrub-dreams.ts';
import { scrubFiles } from './scrub-files.ts';
import { applyScrub, scrubRecords } from './scrub-records.ts';
import { endEpoch, eraseIfDone, eraseSession, scrubHistory, sessionsOf } from './scrub-sessions.ts';
import { withMisses } from './survey.ts';
import { takePrints } from './take-prints.ts';
import { TombstoneRecord, tombstonesOf } from './tombstones.ts';

/** Carries out a tombstone. Every step can be repeated, and the agent is held until all are done. */
export const forgetJob = defineJob(
  TombstoneRecord,
  async (context, { key, value: tombstone }) => {
    const { user, agent, workspace, features } = context;
    const { target, through, only } = tombstone;
    if (!target) return undefined;
    const sessions = await sessionsOf(user, agent);
    for (const ref of sessions) await endEpoch(user, ref);
    for (const ref of sessions) await eraseIfDone(user, ref);

    const prints = tombstone.prints ?? (await takePrints(workspace, target, through));
    const order = new Order(target, { through, prints, only });
    const survey = await surveyAll(workspace, features, order);
    const planned = tombstone.planned ?? withoutTarget(survey.result(), order);
    await user.records.commit([
      put(TombstoneRecord, key, { ...tombstone, prints, planned }, { dueAt: user.clock.now() + MINUTE }),
    ]);
    const removed = withMisses(planned, await erase(context, order, survey.paths));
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
        put(TombstoneRecord, key, {
          ...tombstone,
          target: null,
          prints: null,
          only: undefined,
          planned: undefined,
          removed,
        }),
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

/** The name of a forgotten file or session is forgotten with it. */
function withoutTarget(removed: Removed, { path, session }: Order): Removed {
  const touched = removed.touched.map((place) =>
    place.whole &&
    ((place.kind === 'file' && place.where === path) || (place.kind === 'session' && place.where === session))
      ? { ...place, where: MARK }
      : place,
  );
  return { ...removed, touched };
}

/** Returns the files that could not be changed. */
async function erase(context: JobContext, order: Order, paths: Set<string>): Promise<Unreached[]> {
  const { user, agent, workspace, features } = context;
  const { path, session, through } = order;
  if (session !== undefined && order.whole('session', session).goes)
    await eraseSession(user, { agent, session }, through);
  for (const ref of await sessionsOf(user, agent)) await scrubHistory(user, ref, order);

  for (const rule of features.flatMap(({ scrubs = [] }) => scrubs)) await applyScrub(context, order, rule);
  const forgetting: ForgetContext = {
    ...context,
    scrub: new Scrubber(order.inLog()).marked,
    session,
    goesWhole: (kind, where) => order.whole(kind, where).goes,
  };
  for (const feature of features) await feature.onForget?.(forgetting);
  // An earlier result may name what is being forgotten now.
  await scrubRecords(user, TombstoneRecord, tombstonesOf(agent), (earlier) => ({
    ...earlier,
    removed: earlier.removed && { ...earlier.removed, skipped: [], touched: [], unreached: [] },
  }));

  if (path !== undefined && order.whole('file', path).goes) await workspace.purge(path);
  await scrubDreams(workspace, order);
  const unreached = await scrubFiles(workspace, order, paths);
  await user.records.purge(recallsOf(agent));
  return unreached;
}
