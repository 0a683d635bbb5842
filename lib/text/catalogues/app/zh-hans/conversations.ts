import type { conversations as en } from '../en/conversations.ts';

export const conversations: typeof en = {
  'conversations.title': '对话',
};
