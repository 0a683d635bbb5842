// Times a warm search on made-up notes of several sizes, each size in a process of its own.
import { execFileSync } from 'node:child_process';
import { dateOf } from '../lib/features/memory/dates.ts';
import { type Embedder, remoteEmbedder } from '../lib/platform/embedder.ts';
import { startProduct } from './product.ts';

const SIZES = [1000, 10_000, 100_000];
const LINES_A_NOTE = 30;
const VOCABULARY = 20_000;
const DIMENSIONS = 384;
const SEARCHES = 100;

let seed = 1;
function random(): number {
  seed = (seed * 48_271) % 2_147_483_647;
  return seed / 2_147_483_647;
}

/** Words fall by Zipf's law, as in real text, so that some are in very many lines. */
function sentence(words: number): string {
  return Array.from({ length: words }, () => `w${Math.floor(VOCABULARY ** random()).toString(36)}x`).join(
    ' ',
  );
}

/** Vectors of the real width at no cost, so that what is timed is the search. */
function instantEmbedder(): Embedder {
  const vectorOf = (text: string) => {
    const vector = Array<number>(DIMENSIONS).fill(0);
    for (const word of text.split(' ')) {
      for (const prime of [31, 101, 211]) {
        const at = (Number.parseInt(word, 36) * prime + prime) % (DIMENSIONS - 1);
        vector[at] = (vector[at] ?? 0) + 1;
      }
    }
    return vector;
  };
  return remoteEmbedder('instant', 'instant', async (texts) => texts.map(vectorOf));
}

async function measure(lines: number): Promise<void> {
  const product = await startProduct({ WAKEFUL_EMBEDDINGS: 'off' }, instantEmbedder);
  const notes = Array.from({ length: Math.ceil(lines / LINES_A_NOTE) }, (_, day) => [
    `memory/${dateOf(16_000 + day)}.md`,
    Array.from({ length: LINES_A_NOTE }, () => sentence(20)).join('\n'),
  ]);
  const started = performance.now();
  await product.load('notes', Object.fromEntries(notes));
  const loadSeconds = (performance.now() - started) / 1000;
  const times: number[] = [];
  for (let count = 0; count < 2 * SEARCHES; count++) {
    const before = performance.now();
    await product.call('GET', `/notes/memory/search?maxChars=4000&q=${encodeURIComponent(sentence(5))}`);
    times.push(performance.now() - before);
  }
  const warm = times.slice(SEARCHES).sort((a, b) => a - b);
  const at = (share: number) => warm[Math.floor(SEARCHES * share)]?.toFixed(1);
  const peak = (process.resourceUsage().maxRSS / 1024).toFixed(0);
  console.log(
    `${lines} lines: median ${at(0.5)} ms, 95th percentile ${at(0.95)} ms; written and indexed in ${loadSeconds.toFixed(1)} s; peak ${peak} MiB`,
  );
  await product.close();
}

const [, script = '', size] = process.argv;
if (size) await measure(Number(size));
else
  for (const lines of SIZES)
    execFileSync(process.execPath, [...process.execArgv, script, String(lines)], { stdio: 'inherit' });
