// Lets Node import a Markdown file as text, as the bundles do: `tsx --import ./scripts/markdown-hooks.js FILE`.
import { readFileSync } from 'node:fs';
import { register } from 'node:module';
import { isMainThread } from 'node:worker_threads';

/** @type {import('node:module').LoadHook} */
export const load = (url, context, nextLoad) => {
  if (!url.endsWith('.md')) return nextLoad(url, context);
  const source = `export default ${JSON.stringify(readFileSync(new URL(url), 'utf8'))};`;
  return { format: 'module', source, shortCircuit: true };
};

if (isMainThread) register(import.meta.url);
