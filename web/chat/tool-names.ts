/** What each tool does, for a call that the server has not described. */
const DOES = new Map([
  ['attach', 'Attach a file'],
  ['bash', 'Run a program'],
  ['connector_call', 'Use a connector'],
  ['connector_tools', 'Look through the connectors'],
  ['cron', 'Work on reminders and schedules'],
  ['delete', 'Delete a file'],
  ['edit', 'Edit a file'],
  ['ls', 'List files'],
  ['memory_get', 'Read a note'],
  ['memory_search', 'Search the notes'],
  ['message', 'Send you a message'],
  ['read', 'Read a file'],
  ['request_service', 'Ask for a service'],
  ['restrict', 'Tighten a limit'],
  ['sessions_search', 'Search earlier conversations'],
  ['sessions_spawn', 'Start work in the background'],
  ['settings', 'Work on your settings'],
  ['settle', 'Settle a follow-up'],
  ['task', 'Work on tasks'],
  ['web_fetch', 'Read a web page'],
  ['web_research', 'Research on the web'],
  ['web_search', 'Search the web'],
  ['write', 'Write a file'],
]);

export const whatToolDoes = (name: string) => DOES.get(name) ?? `Use “${name.replaceAll('_', ' ')}”`;
