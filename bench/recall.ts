// Scores the product's search on labelled questions: as it is by default, and with each part of the ranking changed.
import { parseArgs } from 'node:util';
import { lookUp } from '../lib/features/memory/search/lookup.ts';
import type { Weights } from '../lib/features/memory/search/ranking.ts';
import { BUDGET_CHARS, coverage, type LabelledSet, noteRecall, Results, readSets } from './labelled-sets.ts';
import { type Product, rememberingQueries, startProduct } from './product.ts';

const { values } = parseArgs({
  options: {
    data: { type: 'string', default: process.env.WAKEFUL_RECALL_DATA ?? '../shared/recall' },
    // The data sets on which each part of the ranking is also measured.
    parts: { type: 'string', default: 'locomo' },
  },
});

/** With no weights, a row goes through the HTTP API with its default settings. */
type Variant = [name: string, weights?: Partial<Weights>];

const WITHOUT: Variant[] = [
  ['  without MMR', { diversity: 0 }],
  ['  without decay', { decayFloor: 1 }],
];
const MODES: [string, Variant[]][] = [
  ['off', [['keyword only'], ...WITHOUT, ['  without named dates', { namedDay: 0 }]]],
  [process.env.WAKEFUL_EMBEDDINGS ?? 'local', [['hybrid'], ...WITHOUT, ['  at 70/30', { vector: 0.7 }]]],
];

async function score(
  product: Product,
  name: string,
  sets: LabelledSet[],
  weights: Variant[1],
): Promise<string> {
  const totals = { coverage: 0, notes: 0, questions: 0 };
  for (const [index, { files, queries }] of sets.entries()) {
    const agent = `${name}-${index}`;
    for (const { query, evidence } of queries) {
      const everything = { query, within: 'all', limit: BUDGET_CHARS, maxChars: BUDGET_CHARS } as const;
      const found = weights
        ? await lookUp(product.workspace(agent), {
            ...everything,
            weights,
            signal: new AbortController().signal,
          })
        : await product.call(
            'GET',
            `/${agent}/memory/search?maxChars=${BUDGET_CHARS}&q=${encodeURIComponent(query)}`,
          );
      const { items } = Results.parse(found);
      totals.coverage += coverage(items, evidence, files);
      totals.notes += noteRecall(items, evidence);
      totals.questions++;
    }
  }
  const percent = (sum: number) => ((100 * sum) / totals.questions).toFixed(1).padStart(6);
  return `coverage ${percent(totals.coverage)}   note recall ${percent(totals.notes)}   (${totals.questions} questions)`;
}

const data = readSets(values.data);
for (const [embeddings, variants] of MODES) {
  const product = await startProduct({ ...process.env, WAKEFUL_EMBEDDINGS: embeddings }, rememberingQueries);
  for (const [name, sets] of data) {
    for (const [index, { files }] of sets.entries()) await product.load(`${name}-${index}`, files);
    for (const [variant, weights] of values.parts.split(',').includes(name)
      ? variants
      : variants.slice(0, 1)) {
      console.log(`${name.padEnd(10)} ${variant.padEnd(22)} ${await score(product, name, sets, weights)}`);
    }
  }
  await product.close();
}
