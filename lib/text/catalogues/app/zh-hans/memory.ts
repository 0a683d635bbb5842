import type { memory as en } from '../en/memory.ts';

export const memory: typeof en = {
  'memory.title': '记忆',
};
