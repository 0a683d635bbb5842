import { findAgent, isHeld } from '../../../core/accounts/agents.ts';
import type { JobContext } from '../../../core/runs/job.ts';
import { MINUTE, unlessAborted, withDeadline } from '../../../platform/clock.ts';
import type { Embedder } from '../../../platform/embedder.ts';
import { messageOf } from '../../../platform/fault.ts';
import { giveWay } from '../../../platform/give-way.ts';
import { isMostlyLatin } from '../../../text/terms.ts';
import type { IndexView } from './index-state.ts';
import { withIndex } from './open-index.ts';

const EMBED_BATCH = 32;
const EMBED_BATCH_MS = MINUTE;

/** Embeds the lines that have no vector. The index stays free for searches while the embedder works. */
export async function embedMissing(
  context: JobContext,
  view: IndexView,
  embedder: Embedder,
  round: AbortSignal,
) {
  const { user } = context;
  const missing = await withIndex(user, view, async ({ index }) => {
    const [texts, known] = [await index.lines.texts(), await index.vectors?.hashes()];
    // Vectors of lines that are gone would crowd the nearest neighbours.
    const orphans = [...(known ?? [])].filter((hash) => !texts.has(hash)).length;
    if (orphans > texts.size / 4) await index.vectors?.keepOnly(new Set(texts.keys()));
    const wanted: [string, string][] = [];
    for (const [hash, text] of texts) {
      if (known?.has(hash)) continue;
      if (!embedder.profile.latinOnly || isMostlyLatin(text)) wanted.push([hash, text]);
      await giveWay();
    }
    return wanted;
  });

  const vectors: Float32Array[] = [];
  let problem: string | null = null;
  try {
    if (missing.length > 0) await unlessAborted(round, embedder.ready());
    while (vectors.length < missing.length && !round.aborted && !(await isForgetting(context))) {
      const texts = missing.slice(vectors.length, vectors.length + EMBED_BATCH).map(([, text]) => text);
      vectors.push(
        ...(await withDeadline(context.signal, EMBED_BATCH_MS, (signal) =>
          embedder.embed(texts, 'passage', signal),
        )),
      );
    }
  } catch (error) {
    problem = context.signal.aborted ? null : messageOf(error);
  }

  const hashes = missing.slice(0, vectors.length).map(([hash]) => hash);
  await withIndex(user, view, async ({ index }) => index.vectors?.add(hashes, vectors));
  return { unembedded: missing.length - vectors.length, problem };
}

async function isForgetting({ user, agent }: JobContext): Promise<boolean> {
  const record = await findAgent(user, agent);
  return !record || isHeld(record.value);
}
