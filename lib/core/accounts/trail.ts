import { z } from 'zod';
import { DAY } from '../../platform/clock.ts';
import { timeOrderedId } from '../../platform/ids.ts';
import type { Log } from '../../platform/log.ts';
import { BOOKKEEPING } from '../../platform/record-policies.ts';
import { put, recordType, type Write } from '../../platform/record-type.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import { ownedBy } from '../workspace/owned-by.ts';

const KEPT_MS = 30 * DAY;

/** Ids, codes and figures, and never a user's words. */
export const Facts = z.record(z.string(), z.union([z.string(), z.number(), z.boolean()]).optional());
export type Facts = z.infer<typeof Facts>;

/** Something that happened to an agent's work, kept so that an operator can explain it. */
export const TrailRecord = recordType('trail', z.object({ at: z.number(), facts: Facts }), BOOKKEEPING);

export type TrailName = 'deliveries' | 'failedRuns';

export const trailOf = (agent: string, name: TrailName) => `${ownedBy(agent)}trail/${name}/`;

/** With `line`, the facts are also logged once the write is committed. */
export function putOnTrail(
  user: UserScope,
  name: TrailName,
  facts: Facts & { agent: string },
  line?: [Parameters<Log>[0], string],
): Write {
  const at = user.clock.now();
  const options = { expiresAt: at + KEPT_MS, log: line && ([...line, facts] satisfies Parameters<Log>) };
  return put(TrailRecord, trailOf(facts.agent, name) + timeOrderedId(at), { at, facts }, options);
}
