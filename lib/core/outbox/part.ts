import type { RecordType } from '../../platform/record-type.ts';
import type { Behaviour } from '../runs/behaviour.ts';
import { putJob } from '../runs/job.ts';
import { WAKE } from '../runs/kinds.ts';
import { OVER_BUDGET } from '../runs/run.ts';
import { DeliveredRecord, deliveryJob, releaseJob } from './deliver.ts';
import { HeldRecord, InboxRecord, OutboxRecord, postNotice, ReleaseRecord, releaseKey } from './outbox.ts';
import { isReplyDelivered, postFromRun } from './run-message.ts';

/** Delivers what agents send unasked. */
export const outboxPart: Behaviour & { records: RecordType[] } = {
  name: 'outbox',
  jobs: [deliveryJob, releaseJob],
  runsInPause: true,
  records: [OutboxRecord, HeldRecord, ReleaseRecord, InboxRecord, DeliveredRecord],

  async afterRun(context) {
    const { user, kind, origin, runId, outcome, words, reply, files, automatic } = context;
    // The reply of a turn that goes on after an approval is sent as that approval's receipt.
    if (isReplyDelivered(context) && !automatic) return { writes: [postFromRun(context, reply, files)] };

    // Other kinds of run have a record of their own to fail on.
    if (kind.name !== WAKE.name || outcome.status !== 'failed' || outcome.error.code === OVER_BUDGET)
      return undefined;
    const { code: error, message: reason } = outcome.error;
    const notice = words.notice('background_failed', { error, reason });
    return { writes: [postNotice(user, { ...origin.replyTo, trust: 'trusted', runId }, notice)] };
  },

  async onRetime({ user, agent }) {
    const held = await user.records.get(ReleaseRecord, releaseKey(agent));
    return held ? [putJob(user, ReleaseRecord, held.key, held.value)] : [];
  },
};
