import type { RecordType } from '../../platform/record-type.ts';
import { discardChanges } from '../workspace/change-log.ts';
import type { Behaviour } from './behaviour.ts';
import { ShareRecord } from './budget-group.ts';
import { StopRecord, stopJob } from './cancel.ts';
import { changeJob } from './changes.ts';
import { BatchRecord } from './events.ts';
import { PendingRequestRecord } from './handoff-requests.ts';
import { HeadRecord } from './head.ts';
import { HistoryRecord } from './history.ts';
import { EntryRecord } from './journal.ts';
import { WAKE } from './kinds.ts';
import { LapseRecord, undoLapses } from './lapses.ts';
import { MailRecord, recoverMail } from './mailbox.ts';
import { TroubleRecord } from './model-health.ts';
import { dropOldPictures, PictureRecord } from './pictures.ts';
import { RetryRecord, ringForRetry } from './retry.ts';
import { RhythmRecord } from './rhythm.ts';
import { RunRecord } from './run.ts';
import { SessionRecord } from './sessions.ts';
import { SummaryRecord } from './summaries.ts';
import { TitleRecord } from './titles.ts';

/** What runs need of the sweep and the jobs, and the records that they keep. */
export function runsPart(features: Behaviour[]): Behaviour & { records: RecordType[] } {
  return {
    name: 'runs',
    kinds: [WAKE],
    due: [undoLapses(features), discardChanges, dropOldPictures],
    jobs: [changeJob],
    records: [
      SessionRecord,
      TitleRecord,
      MailRecord,
      RunRecord,
      HistoryRecord,
      HeadRecord,
      EntryRecord,
      PictureRecord,
      BatchRecord,
      RetryRecord,
      StopRecord,
      ShareRecord,
      TroubleRecord,
      LapseRecord,
      RhythmRecord,
      SummaryRecord,
      PendingRequestRecord,
    ],
  };
}

/** What a chat needs in order to be answered or stopped. */
export const chatPart: Behaviour = {
  name: 'chat',
  due: [recoverMail, ringForRetry],
  jobs: [stopJob],
  runsInPause: true,
};
