// Builds the `wakeful` command, the package's exports and the web app into dist/.

import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { CARRIED, carriedAs } from '../infra/carried-packages.js';
import { featureParts } from '../infra/feature-parts.js';

const root = fileURLToPath(new URL('..', import.meta.url));
const dist = join(root, 'dist');

/** @satisfies {import('esbuild').BuildOptions} */
const common = { absWorkingDir: root, outdir: dist, bundle: true, format: 'esm', write: false };

/** @satisfies {import('esbuild').BuildOptions} */
const forNode = {
  ...common,
  packages: 'external',
  external: ['#lancedb', '#just-bash', '#languages'],
  platform: 'node',
  target: 'node20.19',
  loader: { '.md': 'text' },
};

/** What is installed with Wakeful. The code of any other package that it imports must be in dist/. */
const INSTALLED = Object.keys(JSON.parse(readFileSync(join(root, 'package.json'), 'utf8')).dependencies);

/** These are hundreds of small files, and loading them one by one slows the server's start. */
const BUNDLED_ANYWAY = ['@hono/node-server', '@hono/zod-openapi', 'diff', 'hono', 'jose', 'zod'];

const BANNER =
  `// It may hold parts of ${[...CARRIED, '@modelcontextprotocol/server', ...BUNDLED_ANYWAY].join(', ')} ` +
  'and what they import, under their own licences.';

// Depending on LanceDB would install its optional packages, which are unused and 330 MB. So its script is carried instead.
const lance = build({
  ...common,
  format: 'cjs',
  platform: 'node',
  entryPoints: { lancedb: 'node_modules/@lancedb/lancedb/dist/index.js' },
  outExtension: { '.js': '.cjs' },
  external: ['apache-arrow', '@lancedb/lancedb-*', '*.node', 'openai', '@huggingface/transformers'],
  banner: { js: '// LanceDB and the packages that it imports. Copyright their authors; Apache License 2.0.' },
});

// The same goes for 90 MB of just-bash's interpreters and compressors, which its browser build leaves out.
const shell = build({
  ...common,
  platform: 'node',
  entryPoints: { 'just-bash': 'just-bash/browser' },
  // Only a command that is not offered uses turndown, and the sandbox has no node_modules to find it in.
  alias: { turndown: 'node:os' },
  minifyWhitespace: true,
  banner: {
    js: '// just-bash (Apache License 2.0) and the packages that it imports. Copyright their authors.',
  },
});

// Of 7 MB of stemmers and Chinese tables, search needs a fiftieth. `/*!` keeps the notice in the functions' bundles.
const languages = build({
  ...common,
  platform: 'node',
  entryPoints: { languages: 'scripts/languages.ts' },
  minify: true,
  charset: 'utf8',
  banner: {
    js:
      '/*! Stemmers from @orama/stemmers (Apache License 2.0), made from Snowball (BSD 3-Clause), and tables from ' +
      'opencc-js (MIT) and OpenCC (Apache License 2.0). Copyright their authors. */',
  },
});

const carried = build({
  ...forNode,
  splitting: true,
  packages: 'bundle',
  external: INSTALLED,
  mainFields: ['module', 'main'],
  entryPoints: Object.fromEntries(CARRIED.map((name) => [carriedAs(name), name])),
  chunkNames: 'carried/[name]-[hash]',
  minifyWhitespace: true,
  // Feishu's SDK looks beside itself for its own version, and does without.
  define: { __dirname: '"."' },
  // Slack's SDK is CommonJS.
  banner: {
    js: `${BANNER}\nimport { createRequire as carriedRequire } from 'node:module'; const require = carriedRequire(import.meta.url);`,
  },
});

/** @type {import('esbuild').Plugin} */
const usingCarried = {
  name: 'using-carried',
  setup: ({ onResolve }) =>
    onResolve({ filter: new RegExp(`^(${CARRIED.join('|')})$`) }, ({ path }) => ({
      path: `./${carriedAs(path)}.js`,
      external: true,
    })),
};

// The sandbox has no node_modules, so these carry what they import. They find just-bash beside them.
/** @satisfies {import('esbuild').BuildOptions} */
const forSandbox = { ...common, platform: 'node', target: 'node20.19' };
const RUNNER = 'lib/platform/sandbox/runner';
const runner = [
  build({
    ...forSandbox,
    entryPoints: { runner: `${RUNNER}/main.ts`, 'runner-fallback': `${RUNNER}/fallback.ts` },
    plugins: [
      {
        name: 'beside',
        setup: ({ onResolve }) =>
          onResolve({ filter: /^#just-bash$/ }, () => ({ path: './just-bash.js', external: true })),
      },
    ],
  }),
  build({
    ...forSandbox,
    format: 'cjs',
    entryPoints: { 'runner-preload': `${RUNNER}/preload.ts` },
    outExtension: { '.js': '.cjs' },
  }),
];

const results = await Promise.all([
  lance,
  shell,
  carried,
  languages,
  ...runner,
  build({
    ...forNode,
    splitting: true,
    packages: 'bundle',
    external: [...forNode.external, ...INSTALLED.filter((name) => !BUNDLED_ANYWAY.includes(name))],
    plugins: [featureParts({ withRoutes: true }), usingCarried],
    // A third of the bundle would be comments and indentation. Names are kept, for stack traces.
    minifyWhitespace: true,
    lineLimit: 160,
    banner: { js: BANNER },
    entryPoints: {
      main: 'lib/main.ts',
      // It shares its chunks with the server, so that a feature's `Fault` and `z` are the server's own.
      index: 'lib/index.ts',
      'check-settings': 'lib/check-settings.ts',
      'worker-thread': 'lib/worker-thread.ts',
      'onnx-worker': 'lib/platform/local/onnx-worker.js',
    },
  }),
  build({ ...forNode, entryPoints: { cdk: 'infra/index.ts' } }),
  build({
    ...common,
    packages: 'external',
    platform: 'neutral',
    target: 'es2020',
    entryPoints: { client: 'lib/client/index.ts' },
  }),
  build({
    ...common,
    outdir: join(dist, 'web'),
    entryNames: '[name]',
    entryPoints: ['web/app.tsx', 'web/styles/app.css', 'web/worker/service-worker.ts', 'web/static/*'],
    loader: { '.html': 'copy', '.webmanifest': 'copy', '.svg': 'copy', '.png': 'copy' },
    target: ['safari16.4', 'chrome111', 'firefox115'],
    jsx: 'automatic',
    jsxImportSource: 'preact',
    minify: true,
  }),
]);
const outputFiles = results.flatMap((result) => result.outputFiles);

// npx builds again beside a running server, so a file is replaced whole, and only if it has changed.
for (const { path, contents } of outputFiles) {
  if (existsSync(path) && readFileSync(path).equals(contents)) continue;
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(`${path}.${process.pid}`, contents);
  renameSync(`${path}.${process.pid}`, path);
}
for (const name of [
  ...readdirSync(dist),
  ...readdirSync(join(dist, 'carried')).map((one) => `carried/${one}`),
]) {
  const path = join(dist, name);
  if (name.endsWith('.js') && !outputFiles.some((file) => file.path === path)) rmSync(path, { force: true });
}
