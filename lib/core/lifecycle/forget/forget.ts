import { MINUTE } from '../../../platform/clock.ts';
import { put, type Stored, unchanged } from '../../../platform/record-type.ts';
import { CONTENDED, untilUncontended } from '../../../platform/records.ts';
import { MARK } from '../../../text/forgotten.ts';
import { AgentRecord, findAgent } from '../../accounts/agents.ts';
import { eraseSentCopies } from '../../attachments/sent-copies.ts';
import { defineJob, type Job, type JobContext } from '../../runs/job.ts';
import { readMailbox, ringIfPossible } from '../../runs/mailbox.ts';
import { type ForgetContext, type LifecycleHooks, recordsIn } from '../hooks.ts';
import type { Removed, Unreached } from './matches.ts';
import { Order } from './order.ts';
import { surveyAll } from './preview.ts';
import { scrubFiles } from './scrub-files.ts';
import { forgetRecords } from './scrub-records.ts';
import { endEpoch, eraseIfDone, eraseSession, scrubHistory, sessionsOf } from './scrub-sessions.ts';
import { withMisses } from './survey.ts';
import { takePrints } from './take-prints.ts';
import { type Tombstone, TombstoneRecord } from './tombstones.ts';

/** Carries out a tombstone. Every step can be repeated, and the agent is held until all are done. */
export function forgetJob(features: LifecycleHooks[]): Job {
  const options = { whileHeld: true, onRestart: true, afterFailureMs: MINUTE };
  return defineJob(TombstoneRecord, (context, job) => carryOut(context, features, job), options);
}

async function carryOut(
  context: JobContext,
  features: LifecycleHooks[],
  { key, value: tombstone }: Stored<Tombstone>,
): Promise<undefined> {
  const { user, agent, workspace } = context;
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

  const removed = withMisses(planned, await erase({ ...context, order }, features, survey.paths));
  for (const feature of features)
    if ((await feature.afterForget?.({ ...context, order })) === false) return undefined;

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
}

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
async function erase(
  context: ForgetContext,
  features: LifecycleHooks[],
  paths: Set<string>,
): Promise<Unreached[]> {
  const { user, agent, workspace, order } = context;
  const { path, session, through } = order;
  if (session !== undefined && order.whole('session', session).goes)
    await eraseSession(user, { agent, session }, through);
  for (const ref of await sessionsOf(user, agent)) await scrubHistory(user, ref, order);

  for (const type of recordsIn(features)) await forgetRecords(context, order, type);
  if (path !== undefined && order.whole('file', path).goes) {
    await eraseSentCopies(workspace, path);
    await workspace.purge(path);
  }
  for (const feature of features) await feature.onForget?.(context);
  return scrubFiles(workspace, order, paths, features);
}
