import { posix } from 'node:path';

const MAX_PATH_CHARS = 600;

/** Chinese puts no space around a name, so a text is cut into words once with its letters and once without. */
const WORDS = [/[\p{L}\p{M}\p{N}_.@+~/${}-]+/gu, /[\w.@+~/${}-]+/g];
const VARIABLE = /^.*(\$\w+|\})\//;
const RUN_BY_NAME = /\b(?:(?:ba|z)?sh|source|python[\d.]{0,5}|node) +([\w-]+)|`([\w-]+)(?=[ `])/g;
const RUN_AS_MODULE = /\bpython[\d.]{0,5} +-m +([\w.]+)/g;

/**
 * Every word of a text that could be a file's path: one with a dot or a slash, or one that is run as a command. A path
 * that starts with a variable is given without it, and `$HOME` is given as `~`.
 */
export function pathsNamedIn(text: string): string[] {
  const local = text.replace(/https?:\/\/[\w./%~@:+-]+/g, ' ');
  const words = WORDS.flatMap((word) => local.match(word) ?? []).filter(
    (word) => word.length <= MAX_PATH_CHARS && /[./]\w|[./]\p{L}/u.test(word),
  );
  const run = [...text.matchAll(RUN_BY_NAME)].map(([, argument, command]) => argument ?? command ?? '');
  const modules = [...text.matchAll(RUN_AS_MODULE)].flatMap(([, name = '']) => {
    const path = name.replace(/\.$/, '').replaceAll('.', '/');
    return [`${path}.py`, `${path}/__main__.py`];
  });
  return [...new Set([...[...new Set(words)].map(tidied), ...run, ...modules])];
}

function tidied(word: string): string {
  const path = word
    .replace(/^(\$HOME|\$\{HOME\})\//, '~/')
    .replace(VARIABLE, '')
    .replace(/^[{}]+|[.{}]+$/g, '');
  return posix.normalize(path).normalize();
}
