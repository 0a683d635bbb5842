import { z } from 'zod';
import { scrubRecords } from '../erasure/scrub-records.ts';
import { DAY } from '../platform/clock.ts';
import { timeOrderedId } from '../platform/ids.ts';
import { put, recordType } from '../platform/record-type.ts';
import type { Feature } from '../runs/feature.ts';
import { Trust } from '../workspace/labels.ts';
import { ownedBy } from '../workspace/owned-by.ts';
import { shortened } from '../workspace/text.ts';

const KEPT_MS = 90 * DAY;
const INPUT_CHARS = 400;

/** A call that changed or sent something. */
export const Action = z.object({
  id: z.string(),
  at: z.number(),
  runId: z.string(),
  tool: z.string(),
  input: z.string(),
  trust: Trust,
});
export type Action = z.infer<typeof Action>;
export const ActionRecord = recordType('action', Action);
export const actionsOf = (agent: string) => `${ownedBy(agent)}action/`;

export const audit: Feature = {
  name: 'audit',

  async afterTool({ tool, input }, result, { user, agent, runId, trust }) {
    if (tool.effect === 'read' || result.isError) return undefined;
    const at = user.clock.now();
    const action = {
      id: timeOrderedId(at),
      at,
      runId,
      tool: tool.name,
      input: shortened(JSON.stringify(input), INPUT_CHARS),
      trust,
    };
    return {
      ...result,
      writes: [
        ...(result.writes ?? []),
        put(ActionRecord, actionsOf(agent) + action.id, action, { expiresAt: at + KEPT_MS }),
      ],
    };
  },

  // An input that is cut short may hold a part of the text, which no search would find.
  onForget: ({ user, agent }) =>
    scrubRecords(user, ActionRecord, actionsOf(agent), (action) => ({ ...action, input: '' })),
};
