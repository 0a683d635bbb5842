import { z } from 'zod';
import type { AgentContext } from '../../core/runs/contexts.ts';
import { eventType } from '../../core/runs/events.ts';
import { ownedBy } from '../../core/workspace/owned-by.ts';
import { DAY } from '../../platform/clock.ts';
import { derivedId } from '../../platform/ids.ts';
import { BOOKKEEPING } from '../../platform/record-policies.ts';
import { put, recordType, type Write } from '../../platform/record-type.ts';
import type { Passage } from './search/passages.ts';

export const RECALLS_KEPT_MS = 30 * DAY;

/** The lines of notes that one search brought up, for dreaming to count. The record holds hashes and no text. */
export const RecalledRecord = recordType(
  'recalled',
  z.object({ lines: z.array(z.object({ path: z.string(), hash: z.string() })), at: z.number() }),
  { ...BOOKKEEPING, forget: { drop: (agent) => recallsOf(agent) } },
);

export const recallsOf = (agent: string) => `${ownedBy(agent)}recalled/`;

export const lineHash = (line: string) => derivedId(line.trim()).slice(0, 16);

export function recordRecall({ user, agent }: AgentContext, query: string, passages: Passage[]): Write[] {
  const lines = passages
    .filter(({ kind }) => kind === 'note')
    .flatMap(({ path, text }) => text.split('\n').map((line) => ({ path, hash: lineHash(line) })));
  const at = user.clock.now();
  // The record is keyed by the query, so that asking the same thing again is not counted twice.
  const key = recallsOf(agent) + derivedId(query);
  return lines.length > 0
    ? [put(RecalledRecord, key, { lines, at }, { expiresAt: at + RECALLS_KEPT_MS })]
    : [];
}

export const RecalledEvent = eventType('recalled', {
  path: z.string(),
  startLine: z.number(),
  endLine: z.number(),
});
