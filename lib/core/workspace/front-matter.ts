import JSON5 from 'json5';
import { Lexer, parseDocument } from 'yaml';

const MAX_FRONT_CHARS = 32_000;

/**
 * The limit for all the keys together. The parser's time grows faster than the number of tokens, and a text of any
 * length is one token.
 */
const MAX_YAML_TOKENS = 3000;

const MAX_DEPTH = 16;
const FENCE = /^\s*(-{3,}|\.{3})\s*$/;
const KEY = /^([a-z][\w-]*)\s*[:：](.*)$/is;

interface Reading {
  value: unknown;
  /** False if the value had to be read as plain text. */
  strict: boolean;
}

export function split(text: string): { front?: string; body: string; flaw?: string } {
  const lines = text.replace(/^\s*(<!--[\s\S]*?-->\s*)?/, '').split('\n');
  const opened = FENCE.test(lines[0] ?? '');
  const rest = lines.slice(Number(opened));
  if (!opened && !/^(name|description)\s*:/i.test(rest[0] ?? ''))
    return {
      body: text.trim(),
      flaw: "It has no front matter, so its folder's name and first line are used.",
    };

  // An indented rule belongs to a block description.
  const fence = rest.findIndex((line) => FENCE.test(line) && !/^\s{2}/.test(line));
  const closed =
    fence >= 0 && !rest.slice(0, fence).some((line, at) => /^#+ /.test(line) && !opened && at > 0);
  const end = closed ? fence : [...rest, ''].findIndex((line) => line.trim() === '' || line.startsWith('#'));
  return {
    front: rest.slice(0, end).join('\n'),
    body: rest
      .slice(end + Number(closed))
      .join('\n')
      .trim(),
    flaw: opened && closed ? undefined : 'Its front matter should have a line of --- before and after it.',
  };
}

/** Each key is read by itself, so one bad value spoils no other. */
export function fieldsOf(front: string): { fields: Map<string, unknown>; flaws: string[] } {
  let tokensLeft = MAX_YAML_TOKENS;
  const read = entriesOf(front.slice(0, MAX_FRONT_CHARS)).map(({ key, lines }) => {
    const tokens = [...new Lexer().lex(asYaml(lines))].length;
    const fits = tokens <= tokensLeft;
    if (fits) tokensLeft -= tokens;
    return { key, fits, ...(fits ? readValue(lines) : readWithoutYaml(lines)) };
  });

  const loose = read.find(({ strict, fits }) => !strict && fits);
  const passedOver = read.find(({ strict, fits }) => !strict && !fits);
  const flaws = [
    loose && `Its ${loose.key} is not valid YAML, and was read as plain text. Put it in quotes.`,
    passedOver &&
      `Its front matter has over ${MAX_YAML_TOKENS} YAML tokens, so its ${passedOver.key} was read as plain text.`,
    front.length > MAX_FRONT_CHARS &&
      `Only the first ${MAX_FRONT_CHARS} characters of its front matter are read.`,
  ];
  return {
    fields: new Map(read.map(({ key, value }) => [key, value])),
    flaws: flaws.filter((one) => typeof one === 'string'),
  };
}

function entriesOf(front: string): { key: string; lines: string[] }[] {
  const entries: { key: string; lines: string[] }[] = [];
  for (const line of dedented(front.split('\n'))) {
    const [, key, value = ''] = KEY.exec(line) ?? [];
    if (key) entries.push({ key: key.toLowerCase().replaceAll('_', '-'), lines: [value.trim()] });
    else if (!line.startsWith('#')) entries.at(-1)?.lines.push(line);
  }
  return entries;
}

function dedented(lines: string[]): string[] {
  const indent = /^\s*/.exec(lines.find((line) => line.trim() !== '') ?? '')?.[0] ?? '';
  return lines.map((line) => (line.startsWith(indent) ? line.slice(indent.length) : line));
}

function asYaml([first = '', ...more]: string[]): string {
  return [`value: ${first}`, ...more.map((line) => line && `  ${line.replaceAll('\t', '  ')}`)].join('\n');
}

function readValue(lines: string[]): Reading {
  // YAML would end the text at " #", as in "Post to #general".
  if (/^[^"'|>{[&*!].*\s#\S/.test(lines[0] ?? '')) return { value: lines.join('\n').trim(), strict: false };
  const document = parseDocument(asYaml(lines), { schema: 'failsafe', logLevel: 'silent' });
  try {
    const value: unknown = document.errors.length === 0 ? document.toJS().value : undefined;
    if (value !== undefined && isShallow(value)) return { value, strict: true };
  } catch {
    // `toJS` throws on an alias that names nothing, as in "*Important* things".
  }
  return readWithoutYaml(lines);
}

function readWithoutYaml(lines: string[]): Reading {
  const raw = lines.join('\n').trim();
  const json = asObject(raw);
  return json && isShallow(json)
    ? { value: json, strict: true }
    : { value: raw.replace(/^(["'])(.*)\1$/s, '$2'), strict: false };
}

/** A YAML alias can make a value hold itself. */
function isShallow(value: unknown, depth = 0): boolean {
  if (typeof value !== 'object' || value === null) return true;
  return depth < MAX_DEPTH && Object.values(value).every((inner) => isShallow(inner, depth + 1));
}

export function asObject(value: unknown): unknown {
  if (typeof value !== 'string') return value;
  try {
    return value.startsWith('{') ? JSON5.parse(value) : undefined;
  } catch {
    return undefined;
  }
}
