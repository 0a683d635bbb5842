import pMap from 'p-map';
import { Fault } from '../../platform/fault.ts';
import { derivedId } from '../../platform/ids.ts';
import type { ChangePolicy } from '../../platform/record-policies.ts';
import type { RecordType } from '../../platform/record-type.ts';
import type { Range } from '../../platform/table.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import { type Agent, listAgents } from '../accounts/agents.ts';
import { FILES_CHANGED_KEPT_MS } from '../workspace/change-log.ts';

const CONCURRENCY = 16;
const CURSOR = /^([0-9a-z]{1,10})-((?:\w{8})*)$/;

export interface ChangedTopic {
  what: string;
  /** Absent for a topic that belongs to the user and not to one agent. */
  agent?: string;
}

type Topic = ChangedTopic & { ranges: Range[]; salt?: string };

const policiesIn = (types: RecordType[]) =>
  types.flatMap(({ changes }) => (changes === 'none' ? [] : changes));

export function topicNames(types: RecordType[]): string[] {
  return [...new Set(policiesIn(types).map(({ topic }) => topic))];
}

/** The user's own topics, or those of one agent. */
function topicsOf(types: RecordType[], agent?: Agent): Topic[] {
  const rangesOf = (policy: Exclude<ChangePolicy, 'none'>) => {
    if ('ofUser' in policy) return agent ? [] : policy.ofUser;
    return agent ? policy.ofAgent(agent.id) : [];
  };
  return topicNames(types).flatMap((what) => {
    const ranges = policiesIn(types)
      .filter(({ topic }) => topic === what)
      .flatMap(rangesOf);
    // A forget may change anything, and gives its agent a new generation.
    return ranges.length > 0 ? { what, ranges, agent: agent?.id, salt: agent?.generation } : [];
  });
}

/**
 * The topics that have changed since the cursor was given. It holds a mark for the state of each topic, so no log is
 * kept and no clock is compared. A topic may be named although nothing that a client shows has changed.
 */
export async function changesSince(
  user: UserScope,
  types: RecordType[],
  cursor: string | undefined,
): Promise<{ items: ChangedTopic[]; cursor: string }> {
  const known = marksIn(cursor, user.clock.now());
  const topics = [...topicsOf(types), ...(await listAgents(user)).flatMap((agent) => topicsOf(types, agent))];
  const markOf = async ({ ranges, ...topic }: Topic) =>
    derivedId(
      JSON.stringify(topic),
      ...(await Promise.all(ranges.map((range) => user.records.stamp(range)))),
    ).slice(0, 8);
  const marks = await pMap(topics, markOf, { concurrency: CONCURRENCY });
  return {
    items: topics
      .filter((_, index) => !known.has(marks[index] ?? ''))
      .map(({ what, agent }) => ({ what, agent })),
    cursor: `${user.clock.now().toString(36)}-${marks.join('')}`,
  };
}

function marksIn(cursor: string | undefined, now: number): Set<string> {
  if (!cursor) return new Set();
  const [, at, marks] = CURSOR.exec(cursor) ?? [];
  if (at === undefined) throw new Fault('invalid_cursor', 'The cursor is not one that this route gave.');
  return new Set(now - Number.parseInt(at, 36) < FILES_CHANGED_KEPT_MS ? marks?.match(/.{8}/g) : []);
}
