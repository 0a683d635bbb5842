import { changeNeed } from './change-needs.ts';
import { shellCommand } from './simulated/command-task.ts';

export const THREAD_TASKS = [changeNeed, shellCommand];
