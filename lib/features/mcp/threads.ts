import { toolScoring } from './ranking.ts';

export const THREAD_TASKS = [toolScoring];
