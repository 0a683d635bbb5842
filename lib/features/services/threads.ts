import { blanking } from './blanking.ts';
import { bodySwapping } from './swapping.ts';

export const THREAD_TASKS = [blanking, bodySwapping];
