import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';

const LabelledSet = z.object({
  files: z.record(z.string(), z.string()),
  queries: z.array(
    z.object({ query: z.string(), evidence: z.array(z.object({ path: z.string(), line: z.number() })) }),
  ),
});
export type LabelledSet = z.infer<typeof LabelledSet>;
type Evidence = LabelledSet['queries'][number]['evidence'];

export const Results = z.object({
  items: z.array(z.object({ path: z.string(), startLine: z.number(), endLine: z.number() })),
});
type Items = z.infer<typeof Results>['items'];

export const BUDGET_CHARS = 4000;

/** Each folder of `data` is a data set, and each JSON file in it one workspace with its questions. */
export function readSets(data: string | undefined): [string, LabelledSet[]][] {
  if (!data || !existsSync(data))
    throw new Error('Give the labelled data as --data DIR. docs/benchmarks.md has its format.');
  const folders = readdirSync(data, { withFileTypes: true }).filter((entry) => entry.isDirectory());
  return folders.map(({ name }) => {
    const files = readdirSync(join(data, name)).filter((file) => file.endsWith('.json'));
    return [
      name,
      files.map((file) => LabelledSet.parse(JSON.parse(readFileSync(join(data, name, file), 'utf8')))),
    ];
  });
}

/** The share of the evidence lines that are reached, walking the results best first, within the budget. */
export function coverage(items: Items, evidence: Evidence, files: LabelledSet['files']): number {
  const taken = new Set<string>();
  let left = BUDGET_CHARS;
  walk: for (const { path, startLine, endLine } of items) {
    const lines = files[path]?.split('\n') ?? [];
    for (let line = startLine; line <= endLine; line++) {
      if (taken.has(`${path}:${line}`)) continue;
      left -= (lines[line - 1]?.length ?? 0) + 1;
      if (left < 0) break walk;
      taken.add(`${path}:${line}`);
    }
  }
  return evidence.filter(({ path, line }) => taken.has(`${path}:${line}`)).length / evidence.length;
}

/** The share of the evidence files that are among the first five distinct files. */
export function noteRecall(items: Items, evidence: Evidence): number {
  const first = [...new Set(items.map(({ path }) => path))].slice(0, 5);
  const wanted = [...new Set(evidence.map(({ path }) => path))];
  return wanted.filter((path) => first.includes(path)).length / wanted.length;
}

/** The text of each evidence line. */
export function evidenceLines(evidence: Evidence, files: LabelledSet['files']): string[] {
  return evidence.map(({ path, line }) => files[path]?.split('\n')[line - 1]?.trim() ?? path);
}

export const mean = (values: number[]) => values.reduce((sum, value) => sum + value, 0) / values.length;

/** The mean of shares, in percent. */
export const percent = (shares: number[]) => (100 * mean(shares)).toFixed(1);
