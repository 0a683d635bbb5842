import { isDeepStrictEqual } from 'node:util';
import type { ListedForget } from '../../../platform/record-policies.ts';
import { put, type RecordType, remove, unchanged } from '../../../platform/record-type.ts';
import { CONTENDED, untilUncontended } from '../../../platform/records.ts';
import type { UserScope } from '../../../platform/user-scope.ts';
import { clipped } from '../../../text/text.ts';
import type { AgentContext } from '../../runs/contexts.ts';
import type { Order } from './order.ts';
import { Scrubber, type Search } from './scrub.ts';
import type { Survey } from './survey.ts';

const TITLE_CHARS = 200;

/**
 * Rewrites each record under a prefix, or removes it if `scrub` returns undefined. A rewritten record keeps its due
 * time and its expiry.
 */
export async function scrubRecords<T>(
  user: UserScope,
  type: RecordType<T>,
  prefix: string,
  scrub: (value: T, key: string) => T | undefined,
): Promise<void> {
  for await (const { key, value } of user.records.each(type, prefix)) {
    if (isDeepStrictEqual(scrub(value, key), value)) continue;
    await untilUncontended(async () => {
      const stored = await user.records.get(type, key);
      if (!stored) return undefined;
      const [scrubbed, expect] = [scrub(stored.value, key), unchanged(stored)];
      const write = scrubbed
        ? put(type, key, scrubbed, { expect, dueAt: stored.dueAt, expiresAt: stored.expiresAt })
        : remove(key, expect);
      return (await user.records.commit([write])).ok || CONTENDED;
    });
  }
  await user.records.shredUnder(prefix);
}

/** Applies a record type's forget policy to an agent's records of that type. */
export async function forgetRecords(
  { user, agent }: AgentContext,
  order: Order,
  type: RecordType,
): Promise<void> {
  const policy = type.forget;
  if (typeof policy === 'string' || 'by' in policy) return;
  if ('drop' in policy) return user.records.purge(policy.drop(agent));

  const inLog = new Scrubber(order.inLog());
  await scrubRecords(user, type, policy.prefix(agent), (value, key) => {
    if ('clear' in policy) return policy.clear(value, inLog.marked);
    const { where } = policy.identify(value, key);
    if (isOfSession(order, policy, value) && order.whole(policy.kind, where).goes)
      return policy.emptied?.(value);
    return policy.scrub(value, new Scrubber(searchIn(order, policy, where)).marked);
  });
}

export async function surveyRecords(
  { user, agent }: AgentContext,
  order: Order,
  type: RecordType,
  survey: Survey,
): Promise<void> {
  const policy = type.forget;
  if (typeof policy === 'string' || !('scrub' in policy)) return;
  const { kind } = policy;
  for await (const { key, value } of user.records.each(type, policy.prefix(agent))) {
    if (survey.isOutOfTime()) return;
    const { where, title } = policy.identify(value, key);
    if (isOfSession(order, policy, value)) {
      const text = clipped(title ?? '', TITLE_CHARS);
      survey.add({ kind, where, whole: true }, [{ ...order.whole(kind, where), text }]);
      if (order.whole(kind, where).goes) continue;
    }

    const search = searchIn(order, policy, where);
    const scrubber = new Scrubber(search);
    const goesWhole = policy.scrub(value, scrubber.marked) === undefined;
    const found = [...scrubber.found.values()];
    if (found.length === 0) continue;

    // A result is stored, so it must not keep what is forgotten in a title.
    const isSafe = title !== undefined && !goesWhole && new Scrubber(search).marked(title) === title;
    const place = { kind, where, ...(isSafe && { title: clipped(title, TITLE_CHARS) }) };
    survey.add(
      { ...place, whole: goesWhole },
      found.filter(({ goes }) => goes),
    );

    const withNear = new Scrubber({ ...search, only: new Set(scrubber.found.keys()) });
    const wouldGoWhole = policy.scrub(value, withNear.marked) === undefined;
    survey.add(
      { ...place, whole: wouldGoWhole },
      found.filter(({ goes }) => !goes),
    );
  }
}

function isOfSession(order: Order, policy: ListedForget, value: unknown): boolean {
  return order.session !== undefined && policy.sessionOf?.(value) === order.session;
}

function searchIn(order: Order, { kind, quotes }: ListedForget, where: string): Search {
  return quotes ? order.inReply(kind, where) : order.inWork(kind, where);
}
