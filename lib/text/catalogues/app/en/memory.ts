export const memory = {
  'memory.title': 'Memory',
};
