import JSON5 from 'json5';
import { parseDocument } from 'yaml';
import { z } from 'zod';
import { decodeText, slice } from '../workspace/text.ts';

/** From the Agent Skills specification. */
const MAX_DESCRIPTION_CHARS = 1024;
const MAX_NAME_CHARS = 64;

const MAX_FRONT_CHARS = 32_000;
const MAX_DEPTH = 16;
const FENCE = /^\s*(-{3,}|\.{3})\s*$/;
const KEY = /^([a-z][\w-]*)\s*[:：](.*)$/is;

export interface SkillFile {
  name: string;
  description: string;
  body: string;
  userInvocable: boolean;
  modelInvocable: boolean;
  requires: z.infer<typeof Requires>;
  /** What had to be guessed. The skill still loads. */
  flaws: string[];
  /** Why it cannot be used at all. */
  broken?: string;
}

const Names = z
  .union([z.array(z.coerce.string()), z.string().transform((text) => text.split(/[\s,]+/).filter(Boolean))])
  .catch([]);
const Requires = z.object({ bins: Names, anyBins: Names, env: Names, config: Names });
const NOTHING = Requires.parse({ bins: [], anyBins: [], env: [], config: [] });
const Vendor = z.object({ requires: Requires.optional() }).optional().catch(undefined);
const Metadata = z.object({ openclaw: Vendor, clawdbot: Vendor, moltbot: Vendor }).catch({});

/** Reads a SKILL.md as people write them. It never throws. */
export function readSkillFile(bytes: Buffer, folderName: string): SkillFile {
  const decoded = decodeText(bytes);
  const { front, body, flaw } = split(decoded?.text ?? '');
  const { fields, yamlFlaw } = fieldsOf(front ?? '');
  const given = { name: words(fields.get('name')), description: words(fields.get('description')) };
  const description = given.description || firstSentence(body);
  const vendors = Object.values(Metadata.parse(asObject(fields.get('metadata'))));
  const flaws = [
    flaw,
    yamlFlaw,
    front !== undefined && !given.name && "It has no name, so its folder's is used.",
    front !== undefined && !given.description && 'It has no description, so its first line is used.',
    description.length > MAX_DESCRIPTION_CHARS &&
      `Its description is cut to ${MAX_DESCRIPTION_CHARS} characters in the prompt.`,
    decoded?.damaged && 'It has bytes that are not UTF-8. Save it as UTF-8.',
  ];
  return {
    name: slice(given.name || folderName, 0, MAX_NAME_CHARS),
    description,
    body,
    userInvocable: flag(fields.get('user-invocable')) ?? true,
    modelInvocable: !flag(fields.get('disable-model-invocation')),
    requires: vendors.find((vendor) => vendor?.requires)?.requires ?? NOTHING,
    flaws: description ? flaws.filter((one) => typeof one === 'string') : [],
    broken: !decoded
      ? 'It is not text. Save it as UTF-8.'
      : description
        ? undefined
        : 'It has neither a description nor instructions.',
  };
}

export function shownDescription({ description }: Pick<SkillFile, 'description'>): string {
  return slice(description, 0, MAX_DESCRIPTION_CHARS);
}

function split(text: string): { front?: string; body: string; flaw?: string } {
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
    front: rest.slice(0, end).join('\n').slice(0, MAX_FRONT_CHARS),
    body: rest
      .slice(end + Number(closed))
      .join('\n')
      .trim(),
    flaw: opened && closed ? undefined : 'Its front matter should have a line of --- before and after it.',
  };
}

/** Each key is read by itself, so one bad value spoils no other. */
function fieldsOf(front: string): { fields: Map<string, unknown>; yamlFlaw?: string } {
  const entries: { key: string; lines: string[] }[] = [];
  for (const line of dedented(front.split('\n'))) {
    const [, key, value = ''] = KEY.exec(line) ?? [];
    if (key) entries.push({ key: key.toLowerCase().replaceAll('_', '-'), lines: [value.trim()] });
    else if (!line.startsWith('#')) entries.at(-1)?.lines.push(line);
  }
  const read = entries.map(({ key, lines }) => ({ key, ...readValue(lines) }));
  const loose = read.find(({ strict }) => !strict);
  return {
    fields: new Map(read.map(({ key, value }) => [key, value])),
    yamlFlaw: loose && `Its ${loose.key} is not valid YAML, and was read as plain text. Put it in quotes.`,
  };
}

function dedented(lines: string[]): string[] {
  const indent = /^\s*/.exec(lines.find((line) => line.trim() !== '') ?? '')?.[0] ?? '';
  return lines.map((line) => (line.startsWith(indent) ? line.slice(indent.length) : line));
}

function readValue([first = '', ...more]: string[]): { value: unknown; strict: boolean } {
  const raw = [first, ...more].join('\n').trim();
  // YAML would end the text at " #", as in "Post to #general".
  if (/^[^"'|>{[&*!].*\s#\S/.test(first)) return { value: raw, strict: false };
  const source = [`value: ${first}`, ...more.map((line) => line && `  ${line.replaceAll('\t', '  ')}`)].join(
    '\n',
  );
  const document = parseDocument(source, { schema: 'failsafe', logLevel: 'silent' });
  try {
    const value: unknown = document.errors.length === 0 ? document.toJS().value : undefined;
    if (value !== undefined && isShallow(value)) return { value, strict: true };
  } catch {
    // An alias that names nothing, as in "*Important* things".
  }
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

function asObject(value: unknown): unknown {
  if (typeof value !== 'string') return value;
  try {
    return value.startsWith('{') ? JSON5.parse(value) : undefined;
  } catch {
    return undefined;
  }
}

function words(value: unknown): string {
  if (typeof value === 'string') return value.replace(/\s+/g, ' ').trim();
  if (Array.isArray(value)) return value.map(words).join(', ');
  // An unquoted "Use when: …" on a line of its own is valid YAML, for a map.
  return Object.entries(value ?? {})
    .map(([key, text]) => `${key}: ${words(text)}`)
    .join(' ');
}

function flag(value: unknown): boolean | undefined {
  return value === undefined ? undefined : /^(true|yes|on|1)$/i.test(words(value));
}

/** The first line of prose, or else the first heading. */
function firstSentence(body: string): string {
  const lines = body
    .split('\n', 200)
    .filter((line) => /[\p{L}\p{N}]/u.test(line) && !/^\s*(```|<)/.test(line));
  return words(
    (lines.find((line) => !line.startsWith('#')) ?? lines[0] ?? '').replace(/^[\s#>]*([-*+] )?/, ''),
  );
}
