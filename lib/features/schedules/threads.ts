import { layingOut } from './watch-layout.ts';

export const THREAD_TASKS = [layingOut];
