import type { RecordType } from '../../platform/record-type.ts';
import { shortened } from '../../text/text.ts';
import { wordsOf } from '../messages/message.ts';
import type { Behaviour } from '../runs/behaviour.ts';
import { putJob } from '../runs/job.ts';
import { WAKE } from '../runs/kinds.ts';
import { OVER_BUDGET } from '../runs/run.ts';
import { DeliveredRecord, deliveryJob, releaseJob } from './deliver.ts';
import { HeldRecord, InboxRecord, OutboxRecord, post, ReleaseRecord, releaseKey } from './outbox.ts';

/** Delivers what agents send unasked. */
export const outboxPart: Behaviour & { records: RecordType[] } = {
  name: 'outbox',
  jobs: [deliveryJob, releaseJob],
  records: [OutboxRecord, HeldRecord, ReleaseRecord, InboxRecord, DeliveredRecord],

  async afterRun({ user, kind, origin, runId, outcome, messages: [request], trust }) {
    // Other kinds of run have a record of their own to fail on.
    if (kind.name !== WAKE.name || outcome.status !== 'failed' || outcome.error.code === OVER_BUDGET)
      return undefined;
    const about = shortened(request ? wordsOf(request).split('\n\n').slice(1).join('\n') : '', 500);
    const text = `Work in the background failed. ${outcome.error.message}\n${about}`;
    return { writes: [post(user, { ...origin.replyTo, kind: 'notice', text, trust, runId })] };
  },

  async onRetime({ user, agent }) {
    const held = await user.records.get(ReleaseRecord, releaseKey(agent));
    return held ? [putJob(user, ReleaseRecord, held.key, held.value)] : [];
  },
};
