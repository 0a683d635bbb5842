import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import JSON5 from 'json5';
import { z } from 'zod';
import { decodeText, withLineFeeds } from '../text/text.ts';
import { describeIssues, type Environment } from './environment.ts';
import { Fault, messageOf } from './fault.ts';

/** The rules are in every prompt, and the whole profile is in the memory of every process. */
const MAX_RULES_CHARS = 20_000;
const MAX_BYTES = 10_000_000;
const MAX_FILES = 1000;

const Brand = z.strictObject({
  name: z.string().trim().min(1).max(40).optional(),
  color: z
    .string()
    .regex(/^#[\da-f]{6}$/i, 'must be like #1f6f5c')
    .optional(),
  icon: z
    .string()
    .regex(/\.(png|jpe?g|webp|svg)$/i, 'must be a PNG, JPEG, WebP or SVG file in the folder')
    .optional(),
});

/** What makes the product the operator's own. No user and no model can change it. */
export interface OperatorProfile {
  rules: string;
  /** The files that a new agent starts with, by their paths. */
  templates: Map<string, Buffer>;
  skills: Map<string, Buffer>;
  brand: { name?: string; color?: string; icon?: Buffer };
}

/** Reads the folder that `WAKEFUL_PROFILE` names. On Lambda that is in the function's bundle. */
export function readOperatorProfile({
  WAKEFUL_PROFILE: given,
  LAMBDA_TASK_ROOT = '',
}: Environment): OperatorProfile {
  if (!given?.trim()) return { rules: '', templates: new Map(), skills: new Map(), brand: {} };
  const folder = resolve(LAMBDA_TASK_ROOT, given.trim());
  try {
    return readFolder(folder);
  } catch (cause) {
    throw new Fault('invalid_settings', `The profile ${folder} cannot be used. ${messageOf(cause)}`, {
      cause,
    });
  }
}

function readFolder(folder: string): OperatorProfile {
  const files = filesIn(folder);
  const textOf = (name: string) => {
    const [found, twin] = [...files].filter(([path]) => path.toLowerCase() === name.toLowerCase());
    if (twin) throw new Error(`It has both ${found?.[0]} and ${twin[0]}.`);
    const decoded = found && decodeText(found[1]);
    if (found && (!decoded || decoded.damaged))
      throw new Error(`${found[0]} is not Unicode text. Save it as UTF-8.`);
    return withLineFeeds(decoded?.text ?? '').trim();
  };
  const under = (root: string) =>
    new Map(
      [...files].flatMap(([path, body]) =>
        path.toLowerCase().startsWith(root) ? [[path.slice(root.length), body]] : [],
      ),
    );

  const rules = textOf('RULES.md');
  if (rules.length > MAX_RULES_CHARS) throw new Error(`RULES.md has over ${MAX_RULES_CHARS} characters.`);
  const { icon, ...brand } = brandIn(textOf('brand.json') || '{}');
  const picture = icon === undefined ? undefined : files.get(icon.replace(/^\.\//, ''));
  if (icon && !picture) throw new Error(`brand.json: there is no file ${icon}.`);
  return {
    rules,
    templates: under('templates/'),
    skills: under('skills/'),
    brand: { ...brand, icon: picture },
  };
}

function brandIn(text: string): z.infer<typeof Brand> {
  try {
    return Brand.parse(JSON5.parse(text));
  } catch (error) {
    throw new Error(`brand.json: ${error instanceof z.ZodError ? describeIssues(error) : messageOf(error)}`);
  }
}

/** Whatever begins with a dot, such as `.git` and `.DS_Store`, is left out. */
function filesIn(folder: string): Map<string, Buffer> {
  const files = new Map<string, Buffer>();
  let bytes = 0;
  const walk = (parts: string[]) => {
    for (const name of readdirSync(join(folder, ...parts))
      .filter((one) => !one.startsWith('.'))
      .sort()) {
      const path = join(folder, ...parts, name);
      const stats = statSync(path);
      bytes += stats.size;
      if (bytes > MAX_BYTES || files.size >= MAX_FILES)
        throw new Error(`It has over ${MAX_FILES} files or ${MAX_BYTES} bytes.`);
      if (stats.isDirectory()) walk([...parts, name]);
      else files.set([...parts, name].join('/'), readFileSync(path));
    }
  };
  walk([]);
  return files;
}
