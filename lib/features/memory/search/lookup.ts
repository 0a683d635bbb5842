import { readProfile } from '../../../core/accounts/profile.ts';
import type { Settings } from '../../../core/runs/settings.ts';
import type { Workspace } from '../../../core/workspace/workspace.ts';
import { SECOND, withDeadline } from '../../../platform/clock.ts';
import { wordsIn } from '../../../text/words.ts';
import { viewIndex } from '../indexing/index-state.ts';
import { conversationOf } from '../indexing/rows.ts';
import { type Match, Matcher } from './matches.ts';
import { type Budget, groupLines, type Passage, toPassage } from './passages.ts';
import { isClose, rank, type Weights } from './ranking.ts';
import { isAnswer, reranked, rerankerFor } from './rerank.ts';
import { type Found, search } from './search.ts';

/** The reranker's scores are waited for this long. Those that are made by then are used. */
const RERANK_MS = 3 * SECOND;

const SCOPES = {
  all: undefined,
  notes: { filter: "session = ''", includes: (source: string) => !conversationOf(source) },
  conversations: {
    filter: "session != ''",
    includes: (source: string) => conversationOf(source) !== undefined,
  },
};

export interface Lookup extends Budget {
  query: string;
  within: keyof typeof SCOPES;
  signal: AbortSignal;
  /** For the budget, which a paid reranker passes. */
  settings: Settings;
  /** The search is part of a background run. */
  background?: boolean;
  /** False leaves out the passages that hold no match. By default the best of them fill the budget. */
  fill?: boolean;
  /** Overrides the ranking's weights, to measure what each part of the ranking adds. */
  weights?: Partial<Weights>;
}

type Result = Passage & { match: Match | null };

/** A search that someone asked for: the user through the API, or the model through a tool. */
export async function lookUp(
  workspace: Workspace,
  { query, within, signal, settings, background = false, weights, fill = true, ...budget }: Lookup,
): Promise<{ mode: Found['mode']; notices: string[]; faults: string[]; items: Result[] }> {
  const { user, agent } = workspace;
  const [view, profile] = await Promise.all([viewIndex(user, agent), readProfile(user)]);
  const { timezone } = profile;
  const found = await search(workspace, view, { query, timezone, scope: SCOPES[within], signal });
  const ranked = rank(found.evidence, found.terms, { ...found.weights, ...weights });
  const reranker = rerankerFor(view, { user, agent, settings, background }, query);
  const { lines, fault } = await withDeadline(signal, RERANK_MS, (signal) =>
    reranked(ranked, { reranker, query, owner: user.id, signal }),
  );
  const matcher = new Matcher(query, found.evidence.days, (line) => isClose(line) || isAnswer(line));
  const groups = groupLines(lines, found.terms, budget, (line) => matcher.kindOf(line) !== undefined || fill);
  const items = groups.flatMap((group) =>
    toPassage(group).map((passage) => ({ ...passage, match: matcher.matchIn(passage, group) })),
  );
  return {
    mode: found.mode,
    notices: found.shortfalls.map(({ kind }) => wordsIn(profile).say(`search.${kind}`)),
    faults: [...found.shortfalls, { fault }].flatMap(({ fault }) => fault ?? []),
    items,
  };
}
