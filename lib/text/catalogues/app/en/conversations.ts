export const conversations = {
  'sessions.title': 'Conversations',
  'sessions.main': 'Main conversation',
  'sessions.new': 'New conversation',
  'sessions.search': 'Search conversations',
  'sessions.name': 'Title',
  'sessions.reset': 'Start afresh',
  'sessions.wasReset': 'The next message starts afresh. The history stays searchable.',
  'sessions.deleting':
    'Its messages and files are erased for good. The notes, tasks and reminders that came of it stay.',
  'sessions.forget': 'Forget it, and what came of it',
};
