import { describeTime } from '../../core/accounts/local-time.ts';
import { defineFeature } from '../../core/feature.ts';
import { EXTRACTORS } from '../memory/index.ts';
import { CommitmentRecord, cleanTextOf, openCommitments, reopenUnexpired } from './commitment.ts';
import { infer, settle } from './extractors.ts';

export {
  Commitment,
  close,
  findCommitment,
  openCommitments,
  requireCommitment,
  resolve,
} from './commitment.ts';

const MAX_BRIEFED = 5;

/** Follow-ups that the flush finds in a conversation. The heartbeat sends them when they are due. */
export default defineFeature({
  name: 'commitments',
  dependsOn: ['memory'],
  records: [CommitmentRecord],
  provides: [EXTRACTORS.add(infer), EXTRACTORS.add(settle)],
  routes: () => import('./routes.ts'),
  commands: () => import('./commands.ts'),

  load: async ({ user, agent, kind }) => (kind.briefed ? openCommitments(user, agent) : undefined),

  async onWake({ opening, timezone }, open) {
    if (!open || opening?.bare) return undefined;
    const lines = open
      .map(({ value }) => value)
      .sort((a, b) => a.dueAt - b.dueAt)
      .slice(0, MAX_BRIEFED)
      .map((one): [string, string] => [
        one.id,
        `${cleanTextOf(one)} (from ${describeTime(one.dueAt, timezone)})`,
      ]);
    return { briefing: [{ title: 'Follow-ups that you will be woken for', lines }] };
  },

  onClockSetback: ({ user, agent }) => reopenUnexpired(user, agent),
});
