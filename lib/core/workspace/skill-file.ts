import { z } from 'zod';
import { decodeText, slice } from '../../text/text.ts';
import { asObject, fieldsOf, split } from './front-matter.ts';

/** These two limits are from the Agent Skills specification. */
const MAX_DESCRIPTION_CHARS = 1024;
const MAX_NAME_CHARS = 64;

export interface SkillFile {
  name: string;
  description: string;
  body: string;
  userInvocable: boolean;
  modelInvocable: boolean;
  requires: z.infer<typeof Requires>;
  /** The operating systems that it is for. Empty if any will do. */
  systems: string[];
  /** The variable that holds its API key. */
  keyVariable?: string;
  /** It says that npm or pip can install its programs. */
  installable: boolean;
  /** What had to be guessed. The skill still loads. */
  flaws: string[];
  /** Why the skill cannot be used at all. */
  broken?: string;
}

const Names = z
  .union([z.array(z.coerce.string()), z.string().transform((text) => text.split(/[\s,]+/).filter(Boolean))])
  .catch([]);
const Requires = z.object({ bins: Names, anyBins: Names, env: Names, config: Names });
const NOTHING = Requires.parse({ bins: [], anyBins: [], env: [], config: [] });
const Vendor = z
  .object({
    requires: Requires.optional(),
    os: Names,
    primaryEnv: z.string().optional().catch(undefined),
    install: z.array(z.object({ kind: z.string() })).catch([]),
  })
  .optional()
  .catch(undefined);
const Metadata = z.object({ openclaw: Vendor, clawdbot: Vendor, moltbot: Vendor }).catch({});

/** Reads a SKILL.md as people write them. It never throws. */
export function readSkillFile(bytes: Buffer, folderName: string): SkillFile {
  const decoded = decodeText(bytes);
  const { front, body, flaw } = split(decoded?.text ?? '');
  const { fields, flaws: fieldFlaws } = fieldsOf(front ?? '');
  const given = { name: words(fields.get('name')), description: words(fields.get('description')) };
  const description = given.description || firstSentence(body);
  const vendors = Object.values(Metadata.parse(asObject(fields.get('metadata'))));

  const flaws = [
    flaw,
    ...fieldFlaws,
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
    systems: vendors.flatMap((vendor) => vendor?.os ?? []),
    keyVariable: vendors.find((vendor) => vendor?.primaryEnv)?.primaryEnv,
    installable: vendors.some((vendor) =>
      vendor?.install.some(({ kind }) => /^(node|npm|uv|pip)$/.test(kind)),
    ),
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
