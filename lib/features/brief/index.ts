import { defineFeature } from '../../core/feature.ts';
import { armBrief, BriefRecord, sendBrief } from './brief.ts';

/** The morning brief, which code makes at the hour that the user has chosen. */
export default defineFeature({
  name: 'brief',
  dependsOn: ['nightly', 'schedules', 'tasks'],
  due: [sendBrief],
  records: [BriefRecord],
  onProfileChange: armBrief,
});
