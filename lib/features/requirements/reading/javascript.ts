import { isBuiltin } from 'node:module';
import { posix } from 'node:path';
import { joined, type NamedFile, needs, type Reading } from '../requirement.ts';
import { serviceAt, variablesIn } from './outside.ts';
import { readCommand } from './shell.ts';

const STRING_OR_COMMENT =
  /"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|`[^`]*`|\/\*[\s\S]*?\*\/|(?<![:\\])\/\/.*/g;
const IMPORT =
  /(?:^(?:import|export)(?! type )\b[\w\s{},*$]{0,2000}?\bfrom *|^import *|\b(?:require|import)\( *)["']([\w@./:-]+)["']/gm;
const CALLS_OUT = /\b(fetch|axios|got|undici|curl|baseURL|https?\.(get|request))\b/;
const LOOK_UP = /process\.env(?:\.|\[["'])(?<name>\w+)\b(?:["']\])?(?! *=[^=])(?:\?\.trim\(\))?/g;
const RUN =
  /(?<![.\w])(?:\w*(?:cp|[pP]rocess)\.)?(?:exec|execFile|spawn)(?:Sync)?\(\s*["'`]([\w./-]+)["'` ]/g;

/** An import this near after `try {` is taken to be inside it. */
const TRY_CHARS = 300;

export function readJavaScript(source: string): Reading {
  const code = source.replace(STRING_OR_COMMENT, (text) => (text.startsWith('/') ? '' : text));
  const strings = (code.match(STRING_OR_COMMENT) ?? []).map((text) => text.slice(1, -1));
  const imports = [...code.matchAll(IMPORT)].map(({ 1: name = '', index }) => {
    const before = code.slice(Math.max(0, index - TRY_CHARS), index);
    return { name, optional: before.lastIndexOf('try {') > before.lastIndexOf('catch') };
  });

  const packages = imports.flatMap(({ name, optional }) => {
    const own = /^(@[\w.-]+\/)?\w[\w.-]*(?=\/|$)/.exec(name)?.[0];
    return own && !optional && !isBuiltin(name) ? needs('node', own) : [];
  });
  return joined([
    {
      requirements: [
        ...packages,
        ...variablesIn(code, LOOK_UP),
        ...(CALLS_OUT.test(code) ? strings.flatMap(serviceAt) : []),
      ],
      files: imports.flatMap(({ name, optional }) => (name.startsWith('.') ? filesOf(name, optional) : [])),
    },
    ...[...code.matchAll(RUN)].map(([, program = '']) => readCommand(program, [])),
  ]);
}

function filesOf(path: string, optional: boolean): NamedFile[] {
  if (/^\.[cm]?js$/.test(posix.extname(path))) return [{ path, required: !optional }];
  return [`${path}.js`, `${path}/index.js`].map((one) => ({ path: one, required: false }));
}
