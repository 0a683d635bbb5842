// Measures what a turn is given from memory, and what the search route finds, on labelled questions.
import { parseArgs } from 'node:util';
import { z } from 'zod';
import { PROBES } from '../lib/features/memory/search/similarity-scale.ts';
import { startAsker } from './asking.ts';
import { type LabelledSet, readSets } from './labelled-sets.ts';
import { asChat, bySearch, inTurn, OFF_TOPIC, offTopic } from './recall-measures.ts';
import { measureWeights } from './recall-weights.ts';
import { startSqueezedEmbedder } from './squeezed-embedder.ts';

const ON_NOTES = { turn: inTurn, 'off-topic': offTopic, search: bySearch };

const text = { type: 'string' } as const;
const list = z.string().transform((names) => names.split(','));
const Options = z.object({
  data: z.string().default(process.env.WAKEFUL_RECALL_DATA ?? '../shared/recall'),
  /** The folder of another installed and built checkout, to measure in place of this one. */
  checkout: z.string().default('.'),
  measure: list
    .pipe(z.array(z.enum(['turn', 'off-topic', 'search', 'chat'])))
    .default(['turn', 'off-topic', 'search', 'chat']),
  sets: list.optional(),
  /** The data sets that are conversations, and can be played as chat. */
  chats: list.default(['locomo']),
  /** The data sets on which each part of the ranking is also measured. */
  parts: list.default([]),
  /** Every Nth question is asked. */
  sample: z.coerce.number().int().min(1).default(1),
  /** Only the first N workspaces of each data set are used. */
  workspaces: z.coerce.number().int().min(1).optional(),
  squeeze: z.enum(['low', 'high']).optional(),
});
const flags = Object.fromEntries(Object.keys(Options.shape).map((name) => [name, text]));
const options = Options.parse(parseArgs({ options: flags }).values);

async function measureOnNotes(sets: LabelledSet[], environment: Record<string, string>): Promise<void> {
  const measures = Object.entries(ON_NOTES).filter(([name]) => options.measure.some((one) => one === name));
  if (measures.length === 0) return;
  const asker = await startAsker(options.checkout, environment);
  try {
    const loaded = sets.map((set, index) => ({ ...set, agent: `set-${index}` }));
    // No note is then recent enough to be shown as yesterday's or today's.
    await asker.passUntil(Date.now());
    for (const { agent, files } of loaded) await asker.load(agent, files);
    for (const [name, measure] of measures) console.log(`  ${name}: ${await measure(asker, loaded)}`);
  } finally {
    await asker.stop();
  }
}

for (const [name, all] of readSets(options.data)) {
  if (options.sets && !options.sets.includes(name)) continue;
  const sets = all.slice(0, options.workspaces).map(({ files, queries }) => ({
    files,
    queries: queries.filter((_, index) => index % options.sample === 0),
  }));
  const questions = sets.flatMap(({ queries }) => queries.map(({ query }) => query));
  const messages = [...OFF_TOPIC, ...questions, ...PROBES.map(([message]) => message)];
  const embedder = options.squeeze && (await startSqueezedEmbedder(options.squeeze, new Set(messages)));
  const environment = embedder ? embedder.environment : {};

  console.log(name);
  await measureOnNotes(sets, environment);
  if (options.measure.includes('chat') && options.chats.includes(name))
    console.log(`  chat: ${await asChat(() => startAsker(options.checkout, environment), sets)}`);
  if (options.parts.includes(name)) await measureWeights(sets);
  await embedder?.stop();
}
