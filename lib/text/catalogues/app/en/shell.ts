export const shell = {
  'shell.screens': 'Screens',
};
