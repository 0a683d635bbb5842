import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { tempFolder } from '../../support/folders.ts';
import { tryServing } from '../built.ts';

const NAME = /\b(?:WAKEFUL_[A-Z_]*[A-Z]|ANTHROPIC_(?:API_KEY|BASE_URL)|HF_ENDPOINT|XDG_CACHE_HOME|PORT)\b/g;
const NONSENSE = 'not valid';

function namesIn(folders, isOurs) {
  const files = folders.flatMap((folder) =>
    readdirSync(folder).flatMap((name) => (isOurs(name) ? join(folder, name) : [])),
  );
  const code = files.map((file) => readFileSync(file, 'utf8').replaceAll('\\\n', ''));
  return [...new Set(code.flatMap((text) => text.match(NAME) ?? []))].sort();
}

/** The variables that the built command names. The stack is left out, because it only sets them. */
export const variablesInCommand = (root) =>
  namesIn([join(root, 'dist')], (name) => name.endsWith('.js') && name !== 'cdk.js');

/** The variables that the Lambda bundles name. */
export const variablesInBundles = ({ functions }) =>
  namesIn(
    Object.values(functions).map(({ file }) => dirname(file)),
    (name) => name.endsWith('.mjs'),
  );

/** Returns what the server says if it will not start with these variables. */
export async function refusalOf(root, variables) {
  const env = { WAKEFUL_EMBEDDINGS: 'off', ...variables, WAKEFUL_HOME: tempFolder() };
  const server = await tryServing(root, env);
  await server.kill();
  return server.url ? undefined : server.stderr;
}

/**
 * Sets these variables to nonsense, and returns those that the server refuses by name, each with the choices that it
 * offers in its place. The server checks a group at a time, so it is started again without those that it has named.
 */
export async function checkedVariables(root, names) {
  if (names.length === 0) return {};
  const refusal = await refusalOf(root, Object.fromEntries(names.map((name) => [name, NONSENSE])));
  if (refusal === undefined) return {};
  const checked = [...refusal.matchAll(/\b([A-Z_]+)(?:\.\d+)?: ([^;\n]*)/g)]
    .filter(([, name]) => names.includes(name))
    .map(([, name, why]) => [name, [...why.matchAll(/"([\w-]+)"/g)].map(([, choice]) => choice)]);
  const others = names.filter((name) => !refusal.match(NAME)?.includes(name));
  if (others.length === names.length) throw new Error(`The server named no variable. ${refusal}`);
  return { ...Object.fromEntries(checked), ...(await checkedVariables(root, others)) };
}
