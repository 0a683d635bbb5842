import { codeReading } from './reading/read.ts';

export const THREAD_TASKS = [codeReading];
