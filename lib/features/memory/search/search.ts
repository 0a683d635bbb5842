import { localTime } from '../../../core/accounts/local-time.ts';
import type { Workspace } from '../../../core/workspace/workspace.ts';
import { SECOND, unlessAborted, withDeadline } from '../../../platform/clock.ts';
import type { Embedder } from '../../../platform/embedder.ts';
import { messageOf } from '../../../platform/fault.ts';
import { searchKeysOf, searchTermsOf } from '../../../text/search-terms.ts';
import { isMostlyLatin } from '../../../text/terms.ts';
import { slice } from '../../../text/text.ts';
import { dayOf } from '../dates.ts';
import { type IndexView, MAX_CHANGES, wakeIndexer } from '../indexing/index-state.ts';
import { type Opened, withIndex } from '../indexing/open-index.ts';
import { assertSearchable } from '../switches.ts';
import { findCandidates } from './candidates.ts';
import { namedDays } from './named-days.ts';
import { furtherTerms, looseFormsOf } from './query-terms.ts';
import { type Evidence, WEIGHTS, type Weights } from './ranking.ts';
import { raisedFor, type SimilarityScale, scaleOf } from './similarity-scale.ts';

export const MAX_QUERY_CHARS = 2000;
const MAX_TERMS = 64;

/** The weight of the words around a query, where the query's own words weigh 1. */
const BACKGROUND_BOOST = 0.25;
const EMBED_MS = 3 * SECOND;

export interface Search {
  query: string;
  /** Words from around the query, such as the last exchange. */
  background?: string;
  /** If true, the background adds only its words to the search, and is never embedded with a short query. */
  standsAlone?: boolean;
  timezone: string;
  /** Limits the search. `filter` is an SQL condition on the lines table, and `includes` tests a source's name. */
  scope?: { filter: string; includes(source: string): boolean };
  /** How long the query's vector may take, the loading of a model included. */
  embedMs?: number;
  signal: AbortSignal;
}

export interface Found {
  mode: 'hybrid' | 'keyword';
  evidence: Evidence;
  terms: Set<string>;
  weights: Weights;
  shortfalls: Shortfall[];
}

/** One way in which a search was degraded. */
interface Shortfall {
  kind: 'rebuilding' | 'behind' | 'off' | 'not_ready' | 'unsuited' | 'partly' | 'failed';
  /** The cause, for an operator, if it is a fault that someone should fix. */
  fault?: string;
}

const NOTHING: Evidence = {
  units: [],
  keyword: new Map(),
  chunks: new Map(),
  similarity: new Map(),
  hasEverySimilarity: true,
  days: [],
};

/** Gathers the evidence for a query. Recent changes are read into the index first, so they are found at once. */
export async function search(workspace: Workspace, view: IndexView, request: Search): Promise<Found> {
  const { user, agent } = workspace;
  assertSearchable(view);

  const { query, terms, groups, meaning } = readQuery(request);
  const days = await namedDays(request.query, dayOf(localTime(user.clock.now(), request.timezone).date));
  const ready = await withIndex(user, view, (opened) => catchUp(opened, workspace, view, request));
  const { vector, scale, ...embedding } = await embedQuery(
    view,
    ready.hasVectors && !ready.empty ? meaning : undefined,
    request,
  );

  let { repaired } = ready;
  const find = async (opened: Opened) => {
    repaired ||= opened.repaired;
    if (opened.repaired) await catchUp(opened, workspace, view, request);
    const all = [...groups, ...furtherTerms(query, opened.index.outdated > 0)];
    const wanted = { terms: all, vector, days, filter: request.scope?.filter };
    return { ...(await findCandidates(opened.index, wanted)), forms: looseFormsOf(query) };
  };
  const candidates = ready.empty ? NOTHING : await withIndex(user, view, find);
  const evidence = { ...candidates, scale: scale && raisedFor(scale, [...candidates.similarity.values()]) };

  const embedderChanged =
    view.state !== undefined && view.state.value.embedder !== (view.embedder?.id ?? null);
  if (ready.unlogged || ready.behind || repaired || embedderChanged) await wakeIndexer(user, agent);

  const { mode, shortfalls } = embedding;
  if (repaired) shortfalls.push({ kind: 'rebuilding', fault: 'The search index was damaged.' });
  if (ready.behind) shortfalls.push({ kind: 'behind' });
  const weights = { ...WEIGHTS, vector: view.embedder?.profile.weight ?? 0 };
  return { mode, evidence, terms, weights, shortfalls };
}

function readQuery(request: Search) {
  const query = slice(request.query, 0, MAX_QUERY_CHARS);
  const background = slice(request.background ?? '', 0, MAX_QUERY_CHARS);
  const keyTerms = searchKeysOf(query);
  // A query of nothing but common words is taken as it stands.
  const terms = keyTerms.size > 0 || background !== '' ? keyTerms : new Set(searchTermsOf(query));
  const others = [...searchKeysOf(background)].filter((term) => !terms.has(term));
  const groups = [
    { terms: [...terms].slice(0, MAX_TERMS), boost: 1 },
    { terms: others.slice(0, MAX_TERMS / 2), boost: BACKGROUND_BOOST },
  ];
  const meaning =
    terms.size < 3 && background !== '' && !request.standsAlone ? `${background}\n${query}` : query;
  return { query, terms, groups: groups.filter((group) => group.terms.length > 0), meaning };
}

async function catchUp(
  { index, repaired }: Opened,
  workspace: Workspace,
  { changes }: IndexView,
  { scope }: Search,
) {
  const inScope = (source: string) => scope?.includes(source) ?? true;
  await index.notice(workspace, changes);
  await index.catchUp(workspace, inScope);
  return {
    repaired,
    empty: ![...index.sources.keys()].some(inScope),
    behind: [...index.stale].some(inScope) || changes.length === MAX_CHANGES,
    /** An editor changed a file, or a release the tokeniser. No change was logged, so the indexer is not due. */
    unlogged: index.changed.size + index.outdated > 0 && changes.length === 0,
    hasVectors: index.vectors?.isEmpty === false,
  };
}

type Embedding = Pick<Found, 'mode' | 'shortfalls'> & { vector?: Float32Array; scale?: SimilarityScale };

/** `text` is undefined when there are no vectors to compare it with. */
async function embedQuery(
  { embedder, state }: IndexView,
  text: string | undefined,
  request: Search,
): Promise<Embedding> {
  const keywordOnly = (...shortfalls: Shortfall[]): Embedding => ({ mode: 'keyword', shortfalls });
  if (!embedder) return keywordOnly({ kind: 'off' });

  const { problem, unembedded = 0 } = state?.value ?? {};
  const faults: Shortfall[] = problem ? [{ kind: 'partly', fault: problem }] : [];
  if (text === undefined && (problem || unembedded > 0 || state?.value.embedder !== embedder.id))
    return keywordOnly(...faults, { kind: 'not_ready' });
  if (text === undefined || (embedder.profile.latinOnly && !isMostlyLatin(text)))
    return { mode: 'hybrid', shortfalls: [...faults, { kind: 'unsuited' }] };

  try {
    const { vector, scale } = await vectorWithin(embedder, text, request);
    return vector
      ? { mode: 'hybrid', vector, scale, shortfalls: faults }
      : keywordOnly({ kind: 'not_ready' });
  } catch (error) {
    return keywordOnly({ kind: 'failed', fault: messageOf(error) });
  }
}

function vectorWithin(embedder: Embedder, text: string, { signal: parent, embedMs = EMBED_MS }: Search) {
  return withDeadline(parent, embedMs, async (signal) => {
    const [vectors, scale] = await Promise.all([
      unlessAborted(signal, embedder.embed([text], 'query', signal)),
      // Without a scale the vector still orders the lines, and the next search asks for one again.
      unlessAborted(signal, scaleOf(embedder)).catch(() => undefined),
    ]);
    return { vector: vectors?.[0], scale };
  });
}
