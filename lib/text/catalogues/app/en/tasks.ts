export const tasks = {
  'tasks.title': 'Tasks',
};
