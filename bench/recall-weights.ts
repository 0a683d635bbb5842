import { readSettings } from '../lib/core/runs/settings.ts';
import { lookUp } from '../lib/features/memory/search/lookup.ts';
import type { Weights } from '../lib/features/memory/search/ranking.ts';
import { BUDGET_CHARS, coverage, type LabelledSet, noteRecall, percent } from './labelled-sets.ts';
import { rememberingQueries, startProduct } from './product.ts';

const VARIANTS: Record<string, Partial<Weights>> = {
  'as it is': {},
  'without MMR': { diversity: 0 },
  'without decay': { decayFloor: 1 },
  'without named dates': { namedDay: 0 },
  'vectors at 70/30': { vector: 0.7 },
};

/** Scores this checkout's search in the process, with no reranker, and with each part of the ranking changed. */
export async function measureWeights(sets: LabelledSet[]): Promise<void> {
  const product = await startProduct({ ...process.env, WAKEFUL_RERANK: 'off' }, rememberingQueries);
  for (const [index, { files }] of sets.entries()) await product.load(`set-${index}`, files);
  const [signal, settings] = [new AbortController().signal, readSettings({})];
  const everything = {
    within: 'all',
    limit: BUDGET_CHARS,
    maxChars: BUDGET_CHARS,
    signal,
    settings,
  } as const;

  for (const [variant, weights] of Object.entries(VARIANTS)) {
    const [covered, notes]: [number[], number[]] = [[], []];
    for (const [index, { files, queries }] of sets.entries()) {
      for (const { query, evidence } of queries) {
        const { items } = await lookUp(product.workspace(`set-${index}`), { ...everything, query, weights });
        covered.push(coverage(items, evidence, files));
        notes.push(noteRecall(items, evidence));
      }
    }
    console.log(`  ${variant}: coverage ${percent(covered)}, note recall ${percent(notes)}`);
  }
  await product.close();
}
