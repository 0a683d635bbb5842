import type { Workspace } from '../../core/workspace/workspace.ts';
import type { Reranker } from '../../platform/reranker.ts';
import type { IndexView } from './indexing/index-state.ts';
import { nearbyExchanges } from './indexing/rows.ts';
import { hasSubject, mayFollowUp, type Relevance, relevanceTo } from './relevance.ts';
import { type Ranked, rank } from './search/ranking.ts';
import { reranked } from './search/rerank.ts';
import { type Search, search } from './search/search.ts';

const LINES_CONSIDERED = 40;

export interface Deadlines {
  signal: AbortSignal;
  /** Aborts a little before `signal`, so that a slow reranker does not cost the turn its recall. */
  rerankSignal: AbortSignal;
  embedMs: number;
}

interface Request extends Deadlines, Pick<Search, 'query' | 'timezone' | 'scope'> {
  /** The last exchange, or an empty string. */
  background: string;
  reranker: Reranker | undefined;
}

interface Bearing {
  /** Best first. */
  lines: Ranked[];
  terms: Set<string>;
  isFaulty: boolean;
}

/**
 * The lines that are worth attaching to a message. A reranker judges the message alone, and only a follow-up that
 * finds nothing so is read with the last exchange. Otherwise each "thanks" would get more notes on the last subject.
 */
export async function linesBearingOn(
  workspace: Workspace,
  view: IndexView,
  request: Request,
): Promise<Bearing> {
  const { query, background, reranker } = request;
  // One that is not ready is still asked, which makes it load or try again.
  if (reranker?.state().state !== 'ready') return find(workspace, view, request, false);
  const alone = hasSubject(query)
    ? await find(workspace, view, request, true)
    : { lines: [], terms: new Set<string>(), isFaulty: false };
  const readsOn = alone.lines.length === 0 && background !== '' && mayFollowUp(query);
  return readsOn ? find(workspace, view, request, false) : alone;
}

async function find(
  workspace: Workspace,
  view: IndexView,
  request: Request,
  standsAlone: boolean,
): Promise<Bearing> {
  const { user, agent } = workspace;
  const { query, background, reranker } = request;
  const { evidence, terms, weights, shortfalls } = await search(workspace, view, { ...request, standsAlone });
  const relevance = relevanceTo(query, standsAlone ? '' : background);
  const { lines, fault } = await reranked(rank(evidence, terms, weights), {
    reranker,
    query: !standsAlone && mayFollowUp(query) ? `${background}\n${query}`.trim() : query,
    owner: user.id,
    signal: request.rerankSignal,
    isPromising: relevance.bears,
  });
  if (fault) user.log('warn', 'rerank.failed', { agent, problem: fault });
  const isFaulty = shortfalls.some(({ fault }) => fault !== undefined);
  return { lines: worthRecalling(lines, relevance), terms, isFaulty };
}

/** If any line bears on the message: the lines that may help, and those that stand beside them. */
function worthRecalling(ranked: Iterable<Ranked>, { bears, mayHelp }: Relevance): Ranked[] {
  const lines: Ranked[] = [];
  for (const line of ranked) if (lines.push(line) === LINES_CONSIDERED) break;
  if (!lines.some(bears)) return [];
  const helpful = lines.filter(mayHelp);
  const isBeside = (line: Ranked, other: Ranked) =>
    line.source === other.source
      ? Math.abs(line.place - other.place) <= 1
      : nearbyExchanges(other.source).includes(line.source);
  return lines.filter((line) => helpful.some((other) => isBeside(line, other)));
}
