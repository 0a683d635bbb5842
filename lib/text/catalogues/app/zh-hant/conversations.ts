import type { conversations as en } from '../en/conversations.ts';

export const conversations: typeof en = {
  'sessions.title': '對話列表',
  'sessions.main': '主對話',
  'sessions.new': '新對話',
  'sessions.search': '搜尋對話',
  'sessions.name': '標題',
  'sessions.reset': '重新開始',
  'sessions.wasReset': '下一則訊息將重新開始，歷史記錄仍可搜尋。',
  'sessions.deleting': '其中的訊息和檔案將被永久刪除。由它產生的筆記、任務和提醒會保留。',
  'sessions.forget': '連同由它產生的內容一起忘掉',
};
