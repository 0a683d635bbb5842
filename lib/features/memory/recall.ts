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
import type { IndexView } from './indexing/index-state.ts';
import { among, quoted } from './indexing/lance.ts';
import { conversationOf, nearbyExchanges } from './indexing/rows.ts';
import { RecalledEvent, recordRecall } from './recalled.ts';
import { relevanceTo } from './relevance.ts';
import { cite, toPassages } from './search/passages.ts';
import { type Ranked, rank } from './search/ranking.ts';
import { MAX_QUERY_CHARS, type Search, search } from './search/search.ts';

export const RecallSettings = z
  .object({ WAKEFUL_RECALL_MS: z.coerce.number().int().min(1).default(1500) })
  .transform(({ WAKEFUL_RECALL_MS }) => ({ deadlineMs: WAKEFUL_RECALL_MS }));

const BUDGET = { limit: 8, maxChars: 2400 };
const LINES_CONSIDERED = 40;
const BACKGROUND_CHARS = 300;

/** The share of the deadline that embedding the query may take. The rest leaves time for a search by keyword. */
const EMBED_SHARE = 0.4;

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
    const found = await withDeadline(context.signal, settings.of(RecallSettings).deadlineMs, (signal) => {
      const work = index.then(async (view) => recallFrom(view, context, await alreadyShown, signal));
      return unlessAborted(signal, work);
    });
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
  signal: AbortSignal,
): Promise<Contribution> {
  const { workspace, timezone, settings, words } = context;
  const query = slice(wordsOf(context.message), 0, MAX_QUERY_CHARS);
  const background = lastExchange(context);
  if (keyTermsOf(query + background).size === 0) return {};

  const embedMs = settings.of(RecallSettings).deadlineMs * EMBED_SHARE;
  const found = await search(workspace, view, {
    query,
    background,
    timezone,
    scope: outOfContext(context),
    embedMs,
    signal,
  });

  const isFaulty = found.shortfalls.some(({ fault }) => fault !== undefined);
  const notices = isFaulty ? [words.notice('search_degraded', { cause: 'partly' })] : [];
  if (found.evidence.units.length === 0) return { notices };

  const inContext = [...shown, ...context.delivered, ...textsInContext(context)];
  const isNew = ({ text }: Ranked) =>
    !inContext.some((known) => known.includes(text.replace(/^(User|Agent): /, '')));
  const isRelevant = relevanceTo(query, background, view.embedder?.profile.relevant ?? 1);
  const passages = toPassages(
    worthRecalling(rank(found.evidence, found.terms, found.weights), isRelevant).filter(isNew),
    found.terms,
    BUDGET,
  );
  const text = `Recalled from your memory, in case it bears on the message. It may be out of date.\n${cite(passages)}`;
  return {
    notes: passages.length > 0 ? [{ text, trust: leastTrusted(passages.map(({ trust }) => trust)) }] : [],
    notices,
    events: passages.map(({ path, startLine, endLine }) => RecalledEvent.make({ path, startLine, endLine })),
    writes: context.kind.background ? [] : recordRecall(context, query, passages),
  };
}

/** The lines that bear on the message, and those that stand beside them. */
function worthRecalling(ranked: Iterable<Ranked>, isRelevant: (line: Ranked) => boolean): Ranked[] {
  const lines: Ranked[] = [];
  for (const line of ranked) if (lines.push(line) === LINES_CONSIDERED) break;
  const relevant = lines.filter(isRelevant);
  const isBeside = (line: Ranked, other: Ranked) =>
    line.source === other.source
      ? Math.abs(line.place - other.place) <= 1
      : nearbyExchanges(other.source).includes(line.source);
  return lines.filter((line) => relevant.some((other) => isBeside(line, other)));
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
