import type { Write } from '../../platform/record-type.ts';
import type { Attachment } from '../messages/message.ts';
import type { EndContext, RunContext } from '../runs/contexts.ts';
import { shownUrls } from '../runs/known-urls.ts';
import { post } from './outbox.ts';

/** Returns the write that sends the owner what a run has chosen to say, by a tool or as its reply. */
export function postFromRun(
  { user, origin, runId, journal, trust }: RunContext,
  text: string,
  files: Attachment[],
  item?: string,
): Write {
  const { ids = [], isSole } = origin.followUps ?? {};
  const commitmentId = ids.find((id) => isSole || id === item);
  const about = { runId, askedIn: origin.budgetGroup, scheduleId: origin.schedule, commitmentId };
  const draft = { ...origin.replyTo, ...about, text, files, trust, wanted: origin.sends === 'wanted' };
  return post(user, { ...draft, kind: 'message' }, shownUrls(journal));
}

/** Whether a background run's final reply goes to the owner, with its files. A silence token is an empty reply. */
export function isReplyDelivered({ kind, outcome, reply, messaged }: EndContext): boolean {
  return kind.delivers === true && outcome.status === 'succeeded' && reply !== '' && !messaged;
}
