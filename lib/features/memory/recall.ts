import { z } from 'zod';
import { wordsOf } from '../../core/messages/message.ts';
import type { Contribution, WakeContext } from '../../core/runs/contexts.ts';
import type { Entry } from '../../core/runs/journal.ts';
import { lastRequestIn } from '../../core/runs/transcript.ts';
import { isIndexed } from '../../core/workspace/change-log.ts';
import { leastTrusted } from '../../core/workspace/labels.ts';
import { DREAMS } from '../../core/workspace/memory-files.ts';
import { textOf } from '../../model/model.ts';
import { unlessAborted, withDeadline } from '../../platform/clock.ts';
import { errorFields } from '../../platform/log.ts';
import { keyTermsOf } from '../../text/terms.ts';
import { slice } from '../../text/text.ts';
import { type Deadlines, linesBearingOn } from './bearing-lines.ts';
import type { IndexView } from './indexing/index-state.ts';
import { among, quoted } from './indexing/lance.ts';
import { conversationOf } from './indexing/rows.ts';
import { RecalledEvent, recordRecall } from './recalled.ts';
import { cite, toPassages } from './search/passages.ts';
import type { Ranked } from './search/ranking.ts';
import { rerankerFor } from './search/rerank.ts';
import { MAX_QUERY_CHARS, type Search } from './search/search.ts';

export const RecallSettings = z
  .object({ WAKEFUL_RECALL_MS: z.coerce.number().int().min(1).default(1500) })
  .transform(({ WAKEFUL_RECALL_MS }) => ({ deadlineMs: WAKEFUL_RECALL_MS }));

const BUDGET = { limit: 16, maxChars: 2400, freeCitations: 8 };
const BACKGROUND_CHARS = 300;

/** The share of the deadline that embedding the query may take. The rest leaves time for a search by keyword. */
const EMBED_SHARE = 0.4;

/** The reranker is stopped at this share of the deadline, and the scores that it has made by then are used. */
const RERANK_SHARE = 0.8;

/** Documents and tables are found only by a search that someone asks for. */
const NOTE_OR_EXCHANGE = "(session != '' OR lower(source) LIKE '%.md' OR lower(source) LIKE '%.markdown')";

/** Searches with the user's message before the model sees it. It cannot fail the turn, or outlast its deadline. */
export async function recall(
  context: WakeContext,
  index: Promise<IndexView>,
  alreadyShown: Promise<string[]>,
): Promise<Contribution> {
  const { user, agent, settings, words } = context;
  const degraded = (cause: string) => ({ notices: [words.notice('search_degraded', { cause })] });
  try {
    const { deadlineMs } = settings.of(RecallSettings);
    const found = await withDeadline(context.signal, deadlineMs, (signal) =>
      withDeadline(signal, deadlineMs * RERANK_SHARE, (rerankSignal) => {
        const deadlines = { signal, rerankSignal, embedMs: deadlineMs * EMBED_SHARE };
        const work = index.then(async (view) => recallFrom(view, context, await alreadyShown, deadlines));
        return unlessAborted(signal, work);
      }),
    );
    return found ?? degraded('slow');
  } catch (error) {
    user.log('error', 'recall.failed', { agent, ...errorFields(error) });
    return degraded('failed');
  }
}

async function recallFrom(
  view: IndexView,
  context: WakeContext,
  shown: string[],
  deadlines: Deadlines,
): Promise<Contribution> {
  const { user, agent, workspace, timezone, settings, kind, words } = context;
  const query = slice(wordsOf(context.message), 0, MAX_QUERY_CHARS);
  const background = lastExchange(context);
  if (keyTermsOf(query + background).size === 0) return {};

  const { lines, terms, isFaulty } = await linesBearingOn(workspace, view, {
    query,
    background,
    timezone,
    scope: outOfContext(context),
    reranker: rerankerFor(view, { user, agent, settings, background: kind.background }, query),
    ...deadlines,
  });
  const notices = isFaulty ? [words.notice('search_degraded', { cause: 'partly' })] : [];
  if (lines.length === 0) return { notices };

  const inContext = [...shown, ...context.delivered, ...textsInContext(context)];
  const isNew = ({ text }: Ranked) =>
    !inContext.some((known) => known.includes(text.replace(/^(User|Agent): /, '')));
  const passages = toPassages(lines.filter(isNew), terms, BUDGET);
  const text = `Recalled from your memory, in case it bears on the message. It may be out of date.\n${cite(passages)}`;
  return {
    notes: passages.length > 0 ? [{ text, trust: leastTrusted(passages.map(({ trust }) => trust)) }] : [],
    notices,
    events: passages.map(({ path, startLine, endLine }) => RecalledEvent.make({ path, startLine, endLine })),
    writes: kind.background ? [] : recordRecall(context, query, passages),
  };
}

/**
 * Leaves out what the model has already, and what dreaming wrote. A clean context is never shown untrusted text unasked.
 * A tainted one is, even from the exchanges that it was given with a pointer for the reply.
 */
function outOfContext({
  promptFiles,
  settings,
  session,
  opening,
  journal,
  message,
  trust,
}: WakeContext): Search['scope'] {
  const whole = promptFiles.filter(({ text }) => text.length <= settings.promptBudget.fileChars);
  const files = [...whole.map(({ path }) => path), DREAMS];
  const since = opening?.past.since ?? (journal[0]?.kind === 'opening' ? journal[0].since : message.position);
  // The epoch's own exchanges need not be indexed first. They start here at the latest.
  const firstPosition =
    message.position - (opening ? 0 : journal.filter(({ kind }) => kind === 'message').length);
  const isOlder = `NOT (session = ${quoted(session)} AND position >= ${since})`;
  const mayShow = trust === 'trusted' ? `NOT untrusted AND ${isOlder}` : `(untrusted OR ${isOlder})`;
  return {
    filter: `${NOTE_OR_EXCHANGE} AND NOT ${among('source', files)} AND ${mayShow}`,
    includes(source) {
      const exchange = conversationOf(source);
      return exchange
        ? exchange.session !== session || exchange.position < (trust === 'trusted' ? since : firstPosition)
        : isIndexed(source) && !files.includes(source);
    },
  };
}

function textsInContext({ opening, journal, promptFiles, settings }: WakeContext): string[] {
  const files = promptFiles
    .filter(({ text }) => text.length <= settings.promptBudget.fileChars)
    .map(({ text }) => text);
  return [...files, ...(opening ? opening.past.carried.map(({ text }) => text) : journal.flatMap(textsOf))];
}

function textsOf(entry: Entry): string[] {
  if (entry.kind === 'opening') return entry.carried.map(({ text }) => text);
  if (entry.kind === 'message') return [...entry.notes, wordsOf(entry.message)];
  if (entry.kind === 'reply') return [textOf(entry.content)];
  return entry.kind === 'result' ? [entry.content] : [];
}

function lastExchange({ opening, journal }: WakeContext): string {
  const asked = lastRequestIn(journal);
  const answered = textOf(journal.findLast((entry) => entry.kind === 'reply')?.content ?? []);
  const texts = opening ? opening.past.carried.slice(-2).map(({ text }) => text) : [asked, answered];
  return texts
    .map((text) => slice(text, 0, BACKGROUND_CHARS))
    .join('\n')
    .trim();
}
