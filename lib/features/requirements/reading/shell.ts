import { posix } from 'node:path';
import { joined, type NamedFile, needs, type Reading, type Requirement } from '../requirement.ts';
import { serviceAt, variable } from './outside.ts';
import { commandsIn } from './shell-words.ts';

const setOf = (words: string) => new Set(words.split(/\s+/));

/** These words come before the command that is run. */
const PREFIXES = setOf('if then elif else while until do ! { time exec env nohup command timeout nice $');
const BUILT_IN =
  setOf(`fi done esac } for case select function in : [ [[ alias bg break builtin cd continue declare
  echo eval exit export false fg getopts hash jobs kill let local mapfile popd printf pushd pwd read readarray readonly
  return set shift shopt test trap true type typeset ulimit umask unalias unset wait`);

/** A line that installs something tells how to set a computer up. What it installs is found where that is used. */
const INSTALLERS = setOf('sudo apt apt-get brew yum dnf pacman apk snap choco winget scoop');
const INTERPRETER = /^(python[\d.]*|node|(ba|z)?sh|source|\.|ruby|perl|php|deno|bun|tsx|uv|pwsh)$/;
const PROGRAM = /^[a-z][a-z\d_+-]*(\.\d+)?$/;
const SYSTEM_FOLDER = /^\/(usr\/)?(local\/)?s?bin\/[^/]+$/;

/** What a shell script needs. In an `example`, only a request's address counts, and not every address in it. */
export function readShell(script: string, { example = false } = {}): Reading {
  const defined = [...script.matchAll(/^[ \t]*(?:function +([\w-]+)|([\w-]+) *\(\))/gm)];
  // A script that asks whether it has a program usually has another way, or else says itself what it lacks.
  const tested = [
    ...script.matchAll(/(?<!! )\b(?:command -v|which|type) +([\w.-]+)[^\n|]{0,80}(?:then|&&)/g),
  ];
  const known = new Set([...defined, ...tested].flatMap(([, first, second]) => first ?? second ?? []));

  let from: string | undefined;
  const commands = commandsIn(script);
  const readings = commands.map((words): Reading => {
    const [name = '', ...rest] = withoutPrefixes(words);
    if (name === 'cd') from = rest[0];
    return known.has(name) ? joined([]) : readCommand(name, rest, from);
  });

  return joined([
    ...readings,
    { requirements: [...servicesOf(commands, example), ...variablesOf(script, example)], files: [] },
  ]);
}

/** The addresses that a script gives to curl or wget, directly or by way of a variable or a function. */
function servicesOf(commands: string[][], example: boolean): Requirement[] {
  const fetches = (words: string[]) => words.includes('curl') || words.includes('wget');
  if (!commands.some(fetches)) return [];
  return commands.flatMap((words) => {
    const [name = ''] = withoutPrefixes(words);
    if (name === 'echo' || name === 'printf' || INSTALLERS.has(name)) return [];
    const assigned = words.flatMap(
      (word) => /^\w+\+?=(?:.*?["'-])??(https?:[^\s"'}]+)/s.exec(word)?.[1] ?? [],
    );
    return [...(example && !fetches(words) ? [] : words), ...(fetches(words) ? [] : assigned)].flatMap(
      serviceAt,
    );
  });
}

function withoutPrefixes(words: string[]): string[] {
  if (words[0] === 'command' && words[1] === '-v') return [];
  const first = words.findIndex(
    (word) => !PREFIXES.has(word) && !/^(\w+(\[.*\])?\+?=|-|\d+[smh]?$)/.test(word),
  );
  return first < 0 ? [] : words.slice(first);
}

export function readCommand(given: string, rest: string[], from?: string): Reading {
  const name = SYSTEM_FOLDER.test(given) ? posix.basename(given) : given;
  const file = (path: string): NamedFile => ({ path, required: true, from });
  if (BUILT_IN.has(name) || INSTALLERS.has(name) || (rest[0] === 'install' && /^(go|cargo|gem)$/.test(name)))
    return joined([]);

  const isInterpreter = INTERPRETER.test(posix.basename(name));
  const isInline = rest.slice(0, 2).some((word) => /^-(l?c|e|p|m)?$/.test(word));
  const script = isInterpreter && !isInline ? rest.find((word) => /^(?!-).*[./]/.test(word)) : undefined;
  const module = /^python/.test(name) && rest[0] === '-m' ? rest[1]?.replaceAll('.', '/') : undefined;
  return {
    requirements: PROGRAM.test(name) && name !== 'source' ? [needs('program', name)] : [],
    files: [
      ...(name.includes('/') ? [file(name)] : []),
      ...(script ? [file(script)] : []),
      ...(module ? [{ ...file(`${module}.py`), required: false }] : []),
    ],
  };
}

function variablesOf(script: string, example: boolean) {
  const code = script.replace(/^[ \t]*#.*/gm, '');
  // An example that exports a secret shows what the owner must set.
  const assignments = example
    ? /\b([A-Z]\w*)=["']?\$\(/g
    : /\b([A-Z]\w*)=(?!["']?\$\{?\1\b)|\bread (?:-\w+ )*(\w+)/g;
  const assigned = new Set([...code.matchAll(assignments)].map(([, name, read]) => name ?? read));
  const uses = [...code.matchAll(/\$\{?([A-Z][A-Z\d_]*)\b(:?\?|:?[-=][^}"'])?/g)];
  const hasDefault = new Set(
    uses.flatMap(([all, name, rule]) => (rule && all[1] === '{' && !rule.endsWith('?') ? name : [])),
  );
  return uses.flatMap(([all, name = '', rule]) =>
    assigned.has(name) || hasDefault.has(name)
      ? []
      : variable([name], all[1] === '{' && rule?.endsWith('?') === true),
  );
}
