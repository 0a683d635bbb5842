import { readFileSync } from 'node:fs';
import JSON5 from 'json5';
import type { z } from 'zod';
import { fileAt, type Skipped, type SourceFile, type Tree } from '../../../cli/file-tree.ts';
import { describeIssues } from '../../../platform/environment.ts';
import { messageOf } from '../../../platform/fault.ts';
import { decodeText } from '../../../text/text.ts';
import type { Labels, Manifest } from '../manifest.ts';

export type PlannedFile = SourceFile | { path: string; size: number; body: Buffer };

export interface AgentPlan {
  /** The agent's id at the source. */
  id: string;
  name?: string;
  files: PlannedFile[];
  /** Where the settings and the home's layout say that the workspace was. A path may start with `~`. */
  places?: string[];
  /** Records by kind. Each has the name that the report shows for it. */
  records: Record<string, { name: string; item: unknown }[]>;
  /** Only an export has a manifest and labels. */
  manifest?: Manifest;
  labels?: Labels;
}

/** All that a source holds, whatever its layout. */
export interface Plan {
  source: 'workspace' | 'openclaw' | 'export';
  agents: AgentPlan[];
  personalSkills: PlannedFile[];
  timezone?: string;
  skipped: Skipped[];
}

/** Reads JSON leniently, as people save it. A file that exists but cannot be read is added to `skipped`. */
export function readJson<T>(
  tree: Tree,
  path: string,
  shape: z.ZodType<T>,
  skipped: Skipped[],
): T | undefined {
  const file = fileAt(tree, path);
  if (!file) return undefined;
  try {
    const parsed = shape.safeParse(parseLeniently(decodeText(readFileSync(file))?.text ?? ''));
    if (parsed.success) return parsed.data;
    skipped.push({ path, reason: `It is not as expected. ${describeIssues(parsed.error)}` });
  } catch (error) {
    skipped.push({ path, reason: `It is not JSON: ${messageOf(error).replace('JSON5: ', '')}.` });
  }
  return undefined;
}

/** The strict parser is tried first, because it is many times faster. */
function parseLeniently(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return JSON5.parse(text);
  }
}
