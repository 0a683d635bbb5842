import { selecting } from './select.ts';

export const THREAD_TASKS = [selecting];
