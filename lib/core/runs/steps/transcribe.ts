import { put, unchanged } from '../../../platform/record-type.ts';
import { CONTENDED, untilUncontended } from '../../../platform/records.ts';
import { NO_CAPTION, voiceNotesOf, withWords, wordsOf } from '../../messages/message.ts';
import { Workspace } from '../../workspace/workspace.ts';
import { HistoryRecord } from '../history.ts';
import { keys } from '../keys.ts';
import { type MessageMail, putMail } from '../mailbox.ts';
import { inHistory, RunRecord, requireRun } from '../run.ts';
import type { Work } from '../work.ts';
import { abandon } from './finish.ts';

/** Makes what is said in a message's voice notes its text. The transcript and its cost are saved together. */
export async function transcribe(work: Work, mail: MessageMail): Promise<void> {
  const { lease, signal } = work;
  const { user, ref } = lease;
  const { message } = (await requireRun(user, mail.runId)).value;
  const heard = await work.listen(new Workspace(user, ref.agent), voiceNotesOf(message), signal);
  if (signal.aborted) return;

  await untilUncontended(async () => {
    const [run, booking] = await Promise.all([requireRun(user, mail.runId), heard.booking()]);
    // The owner may have cancelled the message meanwhile.
    if (run.value.status !== 'queued') return (await lease.save({ writes: booking })) || CONTENDED;
    if ('code' in heard) return (await abandon(work, mail, { ...heard, writes: booking })) || CONTENDED;

    const caption = wordsOf(run.value.message);
    const text = caption === NO_CAPTION ? heard.text : `${caption}\n\n${heard.text}`;
    const value = { ...run.value, message: withWords(run.value.message, text) };
    const writes = [
      put(RunRecord, run.key, value, { expect: unchanged(run) }),
      put(HistoryRecord, keys.message(ref, mail.position, 'user'), inHistory(value)),
      putMail(user, { ...mail, unheard: false }),
    ];
    return (await lease.save({ writes: [...writes, ...booking] })) || CONTENDED;
  });
  await heard.settle();
}
