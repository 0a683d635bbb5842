// Bundles one function: node bundle.js ENTRY FOLDER SEARCHES [FEATURE…]
// It is a program of its own because CDK bundles synchronously, and esbuild's plugins are asynchronous.
import { isBuiltin } from 'node:module';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { CARRIED, carriedAs } from './carried-packages.js';
import { featureParts } from './feature-parts.js';

const [entry, outdir, searches, ...own] = process.argv.slice(2);

const NEVER_USED = ['@lancedb/lancedb-*', '*.node', '@huggingface/transformers', 'canvas'];
const FOR_WORKERS = [
  '#lancedb',
  'apache-arrow',
  'chrono-node',
  'mediabunny',
  '@aws-sdk/client-transcribe',
  '#just-bash',
  'linkedom',
  'turndown',
  '@aws-sdk/client-bedrock-runtime',
];

/** @type {import('esbuild').Plugin} */
const quickStart = {
  name: 'quick-start',
  setup({ onResolve, onLoad }) {
    // An ES import of a built-in reads every export, and so loads all that Node would load lazily.
    onResolve({ filter: /^[a-z]/ }, ({ path, kind }) =>
      isBuiltin(path) && kind === 'import-statement' ? { path, namespace: 'built-in' } : undefined,
    );
    // LanceDB can embed with OpenAI, which we never ask of it. An operator's own feature may use that package.
    onResolve({ filter: /^openai$/ }, ({ importer }) =>
      importer.endsWith('lancedb.cjs') ? { external: true } : undefined,
    );
    onLoad({ filter: /./, namespace: 'built-in' }, ({ path }) => ({
      contents: `module.exports = require('${path}');`,
    }));
    onLoad({ filter: /zod.v4.locales.index\.js$/ }, () => ({
      contents: "export { default as en } from './en.js';",
    }));
  },
};

const external = [
  ...(searches ? NEVER_USED : FOR_WORKERS),
  '@img/sharp-*',
  '@modelcontextprotocol/server',
  'piscina',
  ...(['api', 'heartbeat'].includes(String(entry)) ? [] : ['@aws-sdk/client-cognito-identity-provider']),
  // Only a local server holds a connection to Slack.
  '@slack/socket-mode',
  ...(['api', 'indexer', 'turn'].includes(String(entry))
    ? []
    : ['@slack/web-api', '@larksuiteoapi/node-sdk']),
  ...(entry === 'api' || entry === 'chat' || searches ? [] : ['sharp', 'unpdf', 'htmlparser2', 'yauzl']),
];
const carried = CARRIED.filter((name) => !external.includes(name));

await build({
  absWorkingDir: fileURLToPath(new URL('..', import.meta.url)),
  entryPoints: { [String(entry)]: `functions/${entry}.ts`, 'worker-thread': 'lib/worker-thread.ts' },
  outdir,
  outExtension: { '.js': '.mjs' },
  splitting: true,
  bundle: true,
  platform: 'node',
  target: 'node24',
  format: 'esm',
  external,
  alias: {
    ...Object.fromEntries(carried.map((name) => [name, `./dist/${carriedAs(name)}.js`])),
    wakeful: './lib/index.ts',
  },
  mainFields: ['module', 'main'],
  loader: { '.md': 'text' },
  plugins: [
    featureParts({ withRoutes: ['api', 'chat', 'search', 'stream'].includes(String(entry)), own }),
    quickStart,
  ],
  // Short names save a seventh of a cold start. The workers keep theirs, for the sake of stack traces.
  minifyIdentifiers: !searches,
  sourcemap: !searches,
  sourcesContent: false,
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 500,
  banner: {
    js: "import { createRequire as makeRequire } from 'node:module'; const require = makeRequire(import.meta.url);",
  },
});
