import { z } from 'zod';
import { findAgent } from '../../core/accounts/agents.ts';
import { levelOf, mayUse } from '../../core/accounts/rights.ts';
import { toolsIn } from '../../core/runs/behaviour.ts';
import { tokensIn } from '../../core/runs/compaction.ts';
import type { RunKind } from '../../core/runs/kinds.ts';
import { requireRun } from '../../core/runs/run.ts';
import type { ToolContext } from '../../core/runs/tool.ts';
import { DAY, MINUTE } from '../../platform/clock.ts';
import { derivedId } from '../../platform/ids.ts';
import { BOOKKEEPING } from '../../platform/record-policies.ts';
import { put, recordType, unchanged } from '../../platform/record-type.ts';
import { CONTENDED, untilUncontended } from '../../platform/records.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import rules from './prompts/reader.md';

export const [FETCH, SEARCH, RESEARCH] = ['web_fetch', 'web_search', 'web_research'];

const MAX_ADDRESSES = 30;

/** Each further part of a page is a request of its own, and so is each second try. */
const MAX_FETCHES = 60;
const MAX_STEPS = 40;

/** After this long the reader's tools refuse, so that it reports what it has before it is stopped. */
const READING_MS = 5 * MINUTE;

/** The reader stops reading when its context is this full, because it is never summarised. */
const FULL_SHARE = 0.8;

/** The reader holds nothing private, so the links that it picks can give nothing away but its brief. */
export const READER: RunKind = {
  name: 'reader',
  background: true,
  briefed: false,
  answers: true,
  sealed: true,
  rules,
  files: () => [],
  offers: ({ name }) => name === FETCH || name === SEARCH,
  settings: (base) => ({ ...base, maxSteps: Math.min(base.maxSteps, MAX_STEPS) }),
};

export const isReader = ({ kind }: ToolContext) => kind.name === READER.name;

/**
 * Whether a reader could work for this run. It can ask the owner nothing, so it cannot where the owner confirms each
 * use of the web.
 */
export async function canStartReader({
  user,
  agent,
  origin,
  kind,
  features,
  settings,
}: ToolContext): Promise<boolean> {
  const agents = await Promise.all([...new Set([agent, ...origin.agents])].map((id) => findAgent(user, id)));
  return (
    toolsIn(features).some((tool) => tool.name === RESEARCH && (kind.offers?.(tool) ?? true)) &&
    agents
      .flatMap((one) => one?.value ?? [])
      .every(
        (one) =>
          ['auto', 'read'].includes(levelOf(one, 'web')) &&
          [FETCH, RESEARCH].every((name) => mayUse(one, { name }) && mayUse(settings.plan ?? {}, { name })),
      )
  );
}

/** Returns why the reader may make no more calls, if it is near its limit on steps, size or time. */
export async function whyStopReading(context: ToolContext): Promise<string | undefined> {
  const { user, runId, journal, settings } = context;
  const { createdAt } = (await requireRun(user, runId)).value;
  const steps = journal.filter(({ kind }) => kind === 'reply').length;
  const isSpent =
    steps >= settings.maxSteps - 1 ||
    tokensIn(journal) > settings.contextTokens * FULL_SHARE ||
    user.clock.now() - createdAt > READING_MS;
  return isSpent ? 'You have no time or room to read more. Write your report now.' : undefined;
}

/** Counts a fetch before it is made. Returns why it may not be made, if the reader is at a limit. */
export async function whyNotFetch({ user, runId }: ToolContext, url: string): Promise<string | undefined> {
  const fits = (all: string[]) => all.length <= MAX_FETCHES && new Set(all).size <= MAX_ADDRESSES;
  return (await tally(user, `fetches/${runId}`, url, fits))
    ? undefined
    : `Not fetched: you may fetch ${MAX_ADDRESSES} addresses, in ${MAX_FETCHES} requests. Write your report now.`;
}

/** Hashes of what one run has used up, such as the addresses that it has fetched. */
export const TallyRecord = recordType('web-tally', z.array(z.string()), BOOKKEEPING);

/** Adds an item to a tally, unless the tally would then no longer fit. */
export function tally(
  user: UserScope,
  key: string,
  item: string,
  fits: (all: string[]) => boolean,
): Promise<boolean> {
  return untilUncontended(async () => {
    const stored = await user.records.get(TallyRecord, key);
    const all = [...(stored?.value ?? []), derivedId(key, item)];
    if (!fits(all)) return false;
    const options = { expect: unchanged(stored), expiresAt: user.clock.now() + DAY };
    return (await user.records.commit([put(TallyRecord, key, all, options)])).ok || CONTENDED;
  });
}
