import type { conversations as en } from '../en/conversations.ts';

export const conversations: typeof en = {
  'conversations.title': '對話',
};
