import { Fault } from '../../platform/fault.ts';

/** Leaves room for our prefixes inside S3's 1,024-byte keys. */
const MAX_PATH_BYTES = 600;
const MAX_NAME_BYTES = 255;
const MAX_DEPTH = 32;

const RULES: [(path: string) => boolean, string][] = [
  [(path) => path === '', 'it is empty'],
  [(path) => Buffer.byteLength(path) > MAX_PATH_BYTES, `it is over ${MAX_PATH_BYTES} bytes`],
  [(path) => /[\p{Cc}\p{Cs}]/u.test(path), 'it has a control character'],
  [
    (path) => /^(\/|\\|~\/|[a-z]:[/\\])/i.test(unescaped(path)),
    'it is absolute; give it from the workspace root',
  ],
  [(path) => unescaped(path).split(/[/\\]/).includes('..'), 'it has "..", which could leave the workspace'],
  [(path) => path.includes('\\'), 'it has a backslash; use "/" between folders'],
  [(path) => names(path).some((name) => name === '' || name === '.'), 'it has an empty or "." part'],
  [
    (path) => names(path).some((name) => name.startsWith('.wakeful-')),
    'names that start ".wakeful-" are reserved',
  ],
  [(path) => names(path).length > MAX_DEPTH, `it is over ${MAX_DEPTH} folders deep`],
  [
    (path) => names(path).some((name) => Buffer.byteLength(name) > MAX_NAME_BYTES),
    `a name in it is over ${MAX_NAME_BYTES} bytes`,
  ],
];

export function assertPath(path: string): void {
  const broken = RULES.find(([isBroken]) => isBroken(path));
  if (!broken) return;
  throw new Fault('invalid_path', `The path ${JSON.stringify(path.slice(0, 200))} is refused: ${broken[1]}.`);
}

/** The folders that hold a path, outermost first, with no trailing slash. */
export function ancestorsOf(path: string): string[] {
  const parts = names(path);
  return parts.slice(1).map((_, index) => parts.slice(0, index + 1).join('/'));
}

function names(path: string): string[] {
  return path.split('/');
}

/** What a path would mean to a later reader that decodes it, however many times. */
function unescaped(path: string): string {
  const once = path.replace(/%([0-7][0-9a-f])/gi, (_, hex: string) =>
    String.fromCharCode(Number.parseInt(hex, 16)),
  );
  return once === path ? path : unescaped(once);
}
