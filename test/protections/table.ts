import { APPROVALS } from './approvals.ts';
import { BRIEF } from './brief.ts';
import { CONTEXT } from './context.ts';
import { HEARTBEAT } from './heartbeat.ts';
import { MEMORY } from './memory.ts';
import { OPERATOR } from './operator.ts';
import { OWN_WORDS } from './own-words.ts';
import { PERMISSIONS } from './permissions.ts';
import { READER } from './reader.ts';
import { REMEMBERING } from './remembering.ts';
import { SCHEDULES } from './schedules.ts';
import { SEAMS } from './seams.ts';
import { SEARCH_MODELS } from './search-models.ts';
import { SERIES } from './series.ts';
import { STORAGE } from './storage.ts';
import { SUMMARY } from './summary.ts';
import { TASKS } from './tasks.ts';
import { WATCH } from './watch.ts';
import { WORK } from './work.ts';

export const MUTATIONS = [
  ...HEARTBEAT,
  ...SCHEDULES,
  ...SERIES,
  ...BRIEF,
  ...CONTEXT,
  ...MEMORY,
  ...OWN_WORDS,
  ...PERMISSIONS,
  ...READER,
  ...REMEMBERING,
  ...SUMMARY,
  ...TASKS,
  ...APPROVALS,
  ...SEAMS,
  ...SEARCH_MODELS,
  ...STORAGE,
  ...WATCH,
  ...WORK,
  ...OPERATOR,
];
