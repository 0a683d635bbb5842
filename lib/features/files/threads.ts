import { scriptMatching } from './obeyed-scripts.ts';

export const THREAD_TASKS = [scriptMatching];
