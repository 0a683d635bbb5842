import { readFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';

/**
 * Serves `import { FEATURES } from './app.ts' with { only: 'FIELD' }`, where each feature has that one field and none of
 * its other code. So the command and the worker threads start quickly, and app.ts is still the only list.
 * @type {import('esbuild').Plugin}
 */
export const featureParts = {
  name: 'feature-parts',
  setup({ onLoad }) {
    onLoad({ filter: /[\\/]lib[\\/]app\.ts$/ }, ({ path, with: { only } }) => {
      if (!only) return undefined;
      const parts = importsIn(path, '^ +').flatMap((index) => importsIn(index, `\\b${only}: \\(\\) => `));
      const lines = parts.map((part, number) => `import * as part${number} from ${JSON.stringify(part)};`);
      const features = parts.map((_, number) => `{ ${only}: async () => part${number} }`);
      return { contents: `${lines.join('\n')}\nexport const FEATURES = [${features.join(', ')}];` };
    });
  },
};

/**
 * The modules that a file loads with `import()` straight after a pattern.
 * @param {string} file
 * @param {string} before
 */
function importsIn(file, before) {
  const found = readFileSync(file, 'utf8').matchAll(new RegExp(`${before}import\\(['"](.+?)['"]\\)`, 'gm'));
  return [...found].map(([, specifier = '']) => resolve(dirname(file), specifier));
}
