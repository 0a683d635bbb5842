import { resolve } from 'node:path';

/** The command that checks a consumer's files strictly, with this checkout's compiler. */
export const TYPE_CHECK = [
  resolve('node_modules/.bin/tsc'),
  ...['--strict', '--skipLibCheck', '--module', 'nodenext', '--types', 'node'],
];
