import pMap from 'p-map';
import { z } from 'zod';
import { AGENTS, listAgents } from '../accounts/agents.ts';
import { PROFILE_KEY } from '../accounts/profile.ts';
import { LINKS } from '../channels/links.ts';
import { connectorsOf } from '../connectors/mcp/connector.ts';
import { DEVICES } from '../inbox/devices.ts';
import { inboxOf } from '../inbox/parcels.ts';
import { Fault } from '../platform/fault.ts';
import { derivedId } from '../platform/ids.ts';
import type { Range } from '../platform/table.ts';
import type { UserScope } from '../platform/user-scope.ts';
import { openOf as openCommitmentsOf } from '../proactive/commitments/commitment.ts';
import { schedulesOf } from '../proactive/schedules/schedule.ts';
import { keys } from '../runs/keys.ts';
import { taskKeys } from '../tasks/store.ts';
import { closedOf, openOf } from '../trust/approvals.ts';
import { grantsOf } from '../trust/grants.ts';
import { FILES_CHANGED_KEPT_MS, filesChangedKey } from '../workspace/change-log.ts';

const CONCURRENCY = 16;
const CURSOR = /^([0-9a-z]{1,10})-((?:\w{8})*)$/;

export const Change = z.object({
  what: z.enum([
    'me',
    'agents',
    'messages',
    'inbox',
    'approvals',
    'tasks',
    'schedules',
    'commitments',
    'files',
    'rights',
  ]),
  /** Absent for what is the user's own. */
  agent: z.string().optional(),
});
export type Change = z.infer<typeof Change>;

type Topic = Change & { ranges: Range[]; salt?: string };

const all = (...prefixes: string[]): Range[] => prefixes.map((prefix) => ({ prefix }));
const newest = (prefix: string): Range => ({ prefix, reverse: true, limit: 1 });

function topicsOf(agent: string): Topic[] {
  return [
    { what: 'messages', ranges: all(keys.sessions(agent), keys.mailboxes(agent)) },
    { what: 'inbox', ranges: [newest(inboxOf(agent))] },
    { what: 'approvals', ranges: [...all(openOf(agent)), newest(closedOf(agent))] },
    { what: 'tasks', ranges: all(taskKeys.head(agent)) },
    { what: 'schedules', ranges: all(schedulesOf(agent)) },
    { what: 'commitments', ranges: all(openCommitmentsOf(agent)) },
    { what: 'files', ranges: all(filesChangedKey(agent)) },
    { what: 'rights', ranges: all(connectorsOf(agent), grantsOf(agent)) },
  ];
}

/**
 * What is not as it was when the cursor was given. The cursor holds a mark for the state of each topic, so no log is
 * kept and no clock is compared. A topic may be named although nothing that a client shows has changed.
 */
export async function changesSince(
  user: UserScope,
  cursor: string | undefined,
): Promise<{ items: Change[]; cursor: string }> {
  const known = marksIn(cursor, user.clock.now());
  const topics: Topic[] = [
    { what: 'me', ranges: all(PROFILE_KEY, DEVICES, LINKS) },
    { what: 'agents', ranges: all(AGENTS) },
    // A forget may change anything, and gives its agent a new generation.
    ...(await listAgents(user)).flatMap(({ id, generation }) =>
      topicsOf(id).map((topic) => ({ ...topic, agent: id, salt: generation })),
    ),
  ];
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
