import { resolve } from 'node:path';
import { mergeConfig } from 'vitest/config';
import base from '../../vitest.config.ts';
import { CHOSEN, mutated } from './mutation.ts';
import { MUTATIONS } from './table.ts';

const mutation = MUTATIONS[Number(process.env[CHOSEN])];

/** The source is changed as it is loaded, and never on disk. */
const withoutProtection = {
  name: 'without-protection',
  enforce: 'pre' as const,
  transform: (source: string, id: string) =>
    mutation && resolve(id) === resolve(mutation.file) ? mutated(source, mutation) : null,
};

export default mergeConfig(base, { plugins: [withoutProtection] });
