import { readProfile } from '../../../core/accounts/profile.ts';
import type { Workspace } from '../../../core/workspace/workspace.ts';
import { wordsIn } from '../../../text/words.ts';
import { viewIndex } from '../indexing/index-state.ts';
import { conversationOf } from '../indexing/rows.ts';
import { type Match, Matcher } from './matches.ts';
import { type Budget, groupLines, type Passage, toPassage } from './passages.ts';
import { type Ranked, rank, type Weights } from './ranking.ts';
import { type Found, search } from './search.ts';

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
  /** False leaves out the passages that hold no match. By default the best of them fill the budget. */
  fill?: boolean;
  /** Overrides the ranking's weights, to measure what each part of the ranking adds. */
  weights?: Partial<Weights>;
}

type Result = Passage & { match: Match | null };

/** A search that someone asked for: the user through the API, or the model through a tool. */
export async function lookUp(
  workspace: Workspace,
  { query, within, signal, weights, fill = true, ...budget }: Lookup,
): Promise<{ mode: Found['mode']; notices: string[]; faults: string[]; items: Result[] }> {
  const { user, agent } = workspace;
  const [view, profile] = await Promise.all([viewIndex(user, agent), readProfile(user)]);
  const { timezone } = profile;
  const found = await search(workspace, view, { query, timezone, scope: SCOPES[within], signal });
  const lines = rank(found.evidence, found.terms, { ...found.weights, ...weights });
  const isClose = ({ similarity }: Ranked) => similarity >= (view.embedder?.profile.relevant ?? 1);
  const matcher = new Matcher(query, found.evidence.days, isClose);
  const groups = groupLines(lines, found.terms, budget, (line) => matcher.kindOf(line) !== undefined || fill);
  const items = groups.flatMap((group) =>
    toPassage(group).map((passage) => ({ ...passage, match: matcher.matchIn(passage, group) })),
  );
  return {
    mode: found.mode,
    notices: found.shortfalls.map(({ kind }) => wordsIn(profile).say(`search.${kind}`)),
    faults: found.shortfalls.flatMap(({ fault }) => fault ?? []),
    items,
  };
}
