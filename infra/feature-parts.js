import { readFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

/** In lib/app.ts, each feature's `import()` starts a line. */
const LINE_START = '^ +';

/**
 * This package adds `.openapi` to zod as it loads. A chunk that imports only its `z` would be linked straight to zod, and
 * might run first.
 */
const EXTENDED_ZOD = `import { extendZodWithOpenApi, z as plain } from '@hono/zod-openapi';
export * from '@hono/zod-openapi';
export const z = (extendZodWithOpenApi(plain), plain);`;

/**
 * Bundles each program with the parts of the features that it needs, so that lib/app.ts can be the only list of them.
 * With `own`, those modules are bundled too, and `WAKEFUL_FEATURES` is not read.
 * @param {{ withRoutes: boolean, own?: string[] }} options
 * @returns {import('esbuild').Plugin}
 */
export function featureParts({ withRoutes, own }) {
  return {
    name: 'feature-parts',
    setup({ onLoad, onResolve }) {
      onResolve({ filter: /^@hono\/zod-openapi$/ }, ({ path, namespace }) =>
        namespace === 'extended' ? undefined : { path, namespace: 'extended' },
      );
      onLoad({ filter: /./, namespace: 'extended' }, () => ({
        contents: EXTENDED_ZOD,
        resolveDir: dirname(fileURLToPath(import.meta.url)),
      }));
      onLoad(
        { filter: /[\\/]lib[\\/]own-features\.ts$/ },
        () =>
          own && {
            contents: `export const OWN_FEATURES = [${own.map((_, number) => `part${number}`)}];\n${staticImports(own)}`,
          },
      );
      onLoad({ filter: /[\\/]lib[\\/]app\.ts$/ }, ({ path, with: { only } }) =>
        only ? oneFieldOf(path, only) : withStaticImports(path, LINE_START),
      );
      onLoad({ filter: /[\\/]lib[\\/](features|channels)[\\/](.+[\\/])?index\.ts$/ }, ({ path }) =>
        withRoutes ? withStaticImports(path, fieldStart('routes')) : undefined,
      );
    },
  };
}

/**
 * Serves `import { FEATURES } from './app.ts' with { only: 'FIELD' }`. Each feature then has that one field and none of
 * its other code, so the command and the worker threads start quickly.
 * @param {string} app
 * @param {string} field
 */
function oneFieldOf(app, field) {
  const parts = importsIn(app, LINE_START).flatMap((index) => importsIn(index, fieldStart(field)));
  const features = parts.map((_, number) => `{ ${field}: async () => part${number} }`);
  const own = '...(await Promise.all(OWN_FEATURES)).flatMap((module) => module.default ?? [])';
  const imports = `import { OWN_FEATURES } from './own-features.ts';\n${staticImports(parts)}`;
  return { contents: `export const FEATURES = [${[...features, own].join(', ')}];\n${imports}` };
}

/**
 * Each `import()` splits the bundle further, and loading 150 more chunks costs a server 90 ms and 20 MB. So those that
 * the program makes at its start anyway become static.
 * @param {string} file
 * @param {string} before
 * @returns {import('esbuild').OnLoadResult}
 */
function withStaticImports(file, before) {
  let number = 0;
  const source = readFileSync(file, 'utf8').replace(
    importAfter(before),
    () => `Promise.resolve(part${number++})`,
  );
  return { contents: source + staticImports(importsIn(file, before)), loader: 'ts' };
}

/** @param {string} field */
function fieldStart(field) {
  return `\\b${field}: \\(\\) => `;
}

/** @param {string} before */
function importAfter(before) {
  return new RegExp(`(?<=${before})import\\(['"](.+?)['"]\\)`, 'gm');
}

/**
 * @param {string} file
 * @param {string} before
 */
function importsIn(file, before) {
  const found = readFileSync(file, 'utf8').matchAll(importAfter(before));
  return [...found].map(([, specifier = '']) => resolve(dirname(file), specifier));
}

/** @param {string[]} paths */
function staticImports(paths) {
  return paths.map((path, number) => `import * as part${number} from ${JSON.stringify(path)};\n`).join('');
}
