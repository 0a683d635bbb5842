import type { conversations as en } from '../en/conversations.ts';

export const conversations: typeof en = {
  'sessions.title': '对话列表',
  'sessions.main': '主对话',
  'sessions.new': '新对话',
  'sessions.search': '搜索对话',
  'sessions.name': '标题',
  'sessions.reset': '重新开始',
  'sessions.wasReset': '下一条消息将重新开始，历史记录仍可搜索。',
  'sessions.deleting': '其中的消息和文件将被永久删除。由它产生的笔记、任务和提醒会保留。',
  'sessions.forget': '连同由它产生的内容一起忘掉',
};
