import { readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { build } from 'esbuild';
import { printedIn } from '../built.ts';

const PRINT_METHODS = `
  const { Client } = await import('wakeful/client');
  console.log(JSON.stringify(Object.getOwnPropertyNames(Client.prototype).sort()));`;

const entriesOf = (root) => {
  const { bin, exports } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
  return { bin, exports, modules: Object.entries(exports).filter(([, target]) => target.default) };
};

/** The programs and entry points of a built checkout, what each exports, and the client's methods. */
export async function observeExports(root) {
  const { bin, exports, modules } = entriesOf(root);
  const values = {};
  for (const [entry, target] of modules) values[entry] = await valuesIn(resolve(root, target.default));
  return {
    bin: Object.keys(bin),
    entries: Object.keys(exports),
    values,
    clientMethods: await printedIn(root, ['--input-type=module', '--eval', PRINT_METHODS]),
  };
}

/** The module is read and not run, because the CDK takes seconds to load. */
async function valuesIn(file) {
  const { metafile } = await build({ entryPoints: [file], format: 'esm', metafile: true, write: false });
  return Object.values(metafile.outputs).flatMap(({ exports }) => exports.sort());
}

/** Every name that each entry point declares. The declarations are written by `npm run prepare`. */
export const observeTypes = (root) =>
  Object.fromEntries(
    entriesOf(root).modules.map(([entry, { types }]) => [entry, namesIn(join(root, types))]),
  );

function namesIn(file) {
  const text = readFileSync(file, 'utf8');
  const all = (pattern) => [...text.matchAll(pattern)].map(([, found]) => found);
  const listed = all(/^export (?:type )?\{(.*?)\}/gms).flatMap(
    (list) => list.match(/\w+(?=\s*(,|$))/g) ?? [],
  );
  const declared = all(/^export (?:declare )?(?:interface|type|class|function|const) (\w+)/gm);
  const starred = all(/^export (?:type )?\* from ['"](.*)\.ts['"]/gm).flatMap((path) =>
    namesIn(join(dirname(file), `${path}.d.ts`)),
  );
  return [...listed, ...declared, ...starred].sort();
}

/** A module that compiles only while the package declares all of these names. */
export const importOfTypes = (types) =>
  Object.entries(types)
    .map(([entry, names]) => `export type { ${names.join(', ')} } from 'wakeful${entry.slice(1)}';\n`)
    .join('');
