export const conversations = {
  'conversations.title': 'Conversations',
};
