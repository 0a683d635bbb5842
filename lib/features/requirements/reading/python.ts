import { joined, type NamedFile, needs, type Reading } from '../requirement.ts';
import { serviceAt, variable, variablesIn } from './outside.ts';
import { STANDARD_LIBRARY } from './python-library.ts';
import { readCommand } from './shell.ts';

const STRING_OR_COMMENT = /"""[\s\S]*?"""|'''[\s\S]*?'''|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|#.*/g;
const IMPORT = /^(?:from +([\w.]+) +import +\(?([\w, ]*)|import +([\w., ]+))/;
const CALLS_OUT =
  /\b(requests|httpx|aiohttp|urllib3|urlopen|urlretrieve|build_opener|feedparser|curl|base_url)\b/;
const LOOK_UP =
  /(?:os\.)?(?:getenv|environ\.get)\(\s*["'](?<name>\w+)["']\s*(?:,\s*(?:None|""|''|(?<fallback>[^\s)][^)\n]{0,200}))\s*)?\)/g;
const RUN = /\b(?:subprocess\.\w+|os\.system|os\.popen)\(\s*(?:\[\s*)?f?["']([\w./-]+)["' ]/g;

const MAX_FOLDERS = 4;

export function readPython(source: string): Reading {
  const code = source.replace(STRING_OR_COMMENT, (text) => (/^(#|"""|''')/.test(text) ? '' : text));
  const strings = (code.match(STRING_OR_COMMENT) ?? []).map((text) => text.slice(1, -1));
  const imports = importsIn(code);
  const searched = foldersAddedToPath(code);

  const modules = imports.flatMap(({ name, optional }) => {
    const [top = ''] = name.split('.');
    return optional || top === '' || STANDARD_LIBRARY.has(top) ? [] : needs('python', top);
  });
  const set = new Set(
    [...code.matchAll(/environ(?:\[["'](\w+)["']\] *=[^=]|\.setdefault\(["'](\w+))/g)].flat(),
  );
  const asked = new Set([...code.matchAll(/["'](\w+)["'] +in +(?:os\.)?environ/g)].flat());
  const variables = [
    ...[...code.matchAll(/environ\[["'](\w+)["']\]/g)].flatMap(([, name = '']) =>
      variable([name], !asked.has(name)),
    ),
    ...variablesIn(code, LOOK_UP),
  ].filter(({ names }) => !names.some((name) => set.has(name)));

  return joined([
    {
      requirements: [...modules, ...variables, ...(CALLS_OUT.test(code) ? strings.flatMap(serviceAt) : [])],
      files: imports
        .flatMap(({ name }) => filesOf(name))
        .flatMap((file) => [file, ...searched.map((from) => ({ ...file, from }))]),
    },
    ...[...code.matchAll(RUN)].map(([, program = '']) => readCommand(program, [])),
  ]);
}

/**
 * An import under `if` is optional. So is one under `try`, unless the handler gives up, as many do with a word on what
 * to install.
 */
function importsIn(code: string): { name: string; optional: boolean }[] {
  const found: { name: string; optional: boolean }[] = [];
  let blocks: { indent: number; word: string; first: number; tried: typeof found }[] = [];
  for (const line of code.split('\n')) {
    const text = line.trimStart();
    if (text === '') continue;
    const indent = line.length - text.length;
    const closed = blocks.find((block) => block.indent === indent);
    blocks = blocks.filter((block) => block.indent < indent);

    const inner = blocks.at(-1);
    if (inner?.word === 'except' && /^(raise\b|(sys\.)?exit\()/.test(text))
      for (const one of inner.tried) one.optional = false;
    const word = /^(try|except|if(?! __name__)|elif|else)\b/.exec(text)?.[0];
    const tried = word === 'except' && closed?.word === 'try' ? found.slice(closed.first) : [];
    if (word) blocks.push({ indent, word, first: found.length, tried });

    const [, from, members = '', plain = ''] = IMPORT.exec(text) ?? [];
    const listed = (list: string) => list.split(',').flatMap((one) => one.trim().split(' ')[0] || []);
    const names = from
      ? [from, ...listed(members).map((one) => `${from.replace(/\.$/, '')}.${one}`)]
      : listed(plain);
    found.push(...names.map((name) => ({ name, optional: blocks.length > 0 })));
  }
  return found;
}

/** A folder that is added to `sys.path` is often named from the script's parent folder. */
function foldersAddedToPath(code: string): string[] {
  const lines = code.match(/sys\.path\.(insert|append)\(.*/g) ?? [];
  const folders = lines
    .flatMap((line) => line.match(STRING_OR_COMMENT) ?? [])
    .map((text) => text.slice(1, -1));
  return [...new Set(folders.flatMap((one) => (/^[~/]/.test(one) ? one : [one, `../${one}`])))].slice(
    0,
    MAX_FOLDERS,
  );
}

/** Where a module would be if it were the script's own. */
function filesOf(module: string): NamedFile[] {
  const path = module.replace(/^\.\./, '\0').replace(/^\./, '').replaceAll('.', '/').replace('\0', '../');
  if (path === '' || STANDARD_LIBRARY.has(module.split('.')[0] ?? '')) return [];
  return [`${path}.py`, `${path}/__init__.py`].map((one) => ({ path: one, required: false }));
}
