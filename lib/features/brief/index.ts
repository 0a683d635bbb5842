import { defineFeature } from '../../core/feature.ts';
import { armBrief, BriefRecord, sendBrief } from './brief.ts';
import { AwaitedBriefRecord, afterBriefRun, BRIEF, giveUpOnBrief } from './by-model.ts';

/** The morning brief, at the hour that the user has chosen. Code makes it, and the model adds to it if they wish. */
export default defineFeature({
  name: 'brief',
  dependsOn: ['nightly', 'schedules', 'tasks'],
  kinds: [BRIEF],
  due: [sendBrief, giveUpOnBrief],
  // A pause holds the run, and code's brief needs no model.
  runsInPause: true,
  records: [BriefRecord, AwaitedBriefRecord],
  onProfileChange: armBrief,
  afterRun: afterBriefRun,
});
