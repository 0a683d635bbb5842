import { appending } from './appending.ts';
import { findingCandidates, planningDream } from './dreaming/thread-tasks.ts';
import { makingRows } from './indexing/rows.ts';

export const THREAD_TASKS = [appending, findingCandidates, makingRows, planningDream];
