import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { BOOKKEEPING } from '../../../platform/record-policies.ts';
import { check, put, recordType, unchanged, type Write } from '../../../platform/record-type.ts';
import type { UserScope } from '../../../platform/user-scope.ts';
import { toParts, wordsOf } from '../../messages/message.ts';
import { type HistoryMessage, historyAsTyped } from '../../runs/history.ts';
import type { JobContext } from '../../runs/job.ts';
import { keys } from '../../runs/keys.ts';
import { readMailbox } from '../../runs/mailbox.ts';
import { hasEnded, RunRecord } from '../../runs/run.ts';
import { SessionRecord } from '../../runs/sessions.ts';

/** Each of these many positions may add a run to one transaction. */
const POSITIONS_AT_ONCE = 50;

export const SlimmedRecord = recordType('slimmed', z.number(), BOOKKEEPING);

/** Takes the message and the reply out of each chat run that has ended, where the history has the very same. */
export async function slimRuns({ user, agent, record, signal }: JobContext): Promise<'more' | undefined> {
  const slimmed = new Map<string, number>();
  for await (const { key, value } of user.records.each(SlimmedRecord, keys.slimmed({ agent, session: '' })))
    slimmed.set(key, value);

  for await (const { value } of user.records.each(SessionRecord, keys.sessions(agent))) {
    const { id: session, position } = value;
    const ref = { agent, session };
    let through = slimmed.get(keys.slimmed(ref)) ?? 0;
    if (through >= position) continue;

    const [waiting] = await readMailbox(user, ref);
    const last = Math.min(position, (waiting?.value.position ?? Number.POSITIVE_INFINITY) - 1);
    // A large run stays whole. A restore needs its blobs, and a forget looks for those only where the run has the text.
    const large = new Set(await user.records.keysWithBlobs('run/'));
    while (through < last) {
      const next = Math.min(last, through + POSITIONS_AT_ONCE);
      const history = await historyAsTyped(user, ref, through + 1, next + 1);
      const writes = await Promise.all(
        history
          .filter(({ runId }) => !large.has(keys.run(runId)))
          .map((message) => slimRun(user, message, history)),
      );
      const { ok } = await user.records.commit([
        check(record.key, unchanged(record)),
        put(SlimmedRecord, keys.slimmed(ref), next),
        ...writes.flat(),
      ]);
      if (ok) await user.records.pack(history.map((one) => keys.message(ref, one.position, one.author)));
      if (!ok || signal.aborted) return 'more';
      through = next;
    }
  }
  return undefined;
}

async function slimRun(user: UserScope, said: HistoryMessage, history: HistoryMessage[]): Promise<Write[]> {
  const stored = said.author === 'user' && (await user.records.get(RunRecord, keys.run(said.runId)));
  if (!stored || !hasEnded(stored.value) || stored.value.textsInHistory) return [];
  const run = stored.value;
  if (run.position !== said.position || !isDeepStrictEqual(run.message.parts, said.parts)) return [];

  const reply = history.find(
    (one) =>
      one.author === 'assistant' &&
      !one.unasked &&
      one.runId === (run.joined ?? run.id) &&
      wordsOf(one) === run.reply,
  );
  const slim = {
    ...run,
    message: { ...run.message, parts: toParts('') },
    reply: reply ? '' : run.reply,
    textsInHistory: { replyAt: reply?.position },
  };
  return [put(RunRecord, stored.key, slim, { expect: unchanged(stored) })];
}
