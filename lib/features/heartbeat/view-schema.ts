import { z } from '@hono/zod-openapi';
import { Instant } from '../../http/api.ts';
import { Meaning, ReadBy } from './meaning.ts';
import { Heartbeat, HeartbeatSettings, Skip } from './state.ts';

const ItemView = z.object({
  id: z.string(),
  text: z.string(),
  line: z.number(),
  cadence: z.string(),
  lastAt: Instant.nullable(),
  silentBeats: z.number(),
  lines: z.array(z.number()).describe('The lines of HEARTBEAT.md, counted from 1'),
  ...Meaning.shape,
  when: z.string().describe("The kind, timings and active hours, in the user's language"),
  readBy: ReadBy,
  proposed: z
    .string()
    .nullable()
    .describe("What the model made of a time that code read, in the user's language. See `proposals`"),
});
export type ItemView = z.infer<typeof ItemView>;

const ProposalView = z.object({
  id: z.string(),
  lines: z.array(z.number()).describe('Those of one item, or of all the likely log lines of a section'),
  text: z.string().describe('The text of its first item'),
  when: z.string().describe("What is done with that item now, in the user's language"),
  proposed: z.string().describe('What would be done instead'),
});
export type ProposalView = z.infer<typeof ProposalView>;

export const HeartbeatView = z
  .object({
    ...HeartbeatSettings.shape,
    nextBeatAt: Instant.nullable(),
    lastBeat: z.object({ ...Heartbeat.shape.lastBeat.unwrap().shape, at: Instant }).nullable(),
    lastLook: z.object({ at: Instant, skipped: Skip.nullable() }).nullable(),
    items: z.array(ItemView).describe('What is acted on'),
    notes: z.array(ItemView).describe('What is not: logs, notes, and lines that only give active hours'),
    proposals: z
      .array(ProposalView)
      .describe('The readings that wait for the owner to accept or decline them'),
    reading: z.object({
      status: z.enum(['read', 'reading', 'unread']).describe('`unread`: the model gave no usable answer'),
      unreadLines: z.array(z.number()),
    }),
    day: z
      .object({
        beats: z.number().describe('On the busiest day of the coming week, with the limit applied'),
        costUsd: z.number().describe('An estimate, at one call a beat'),
        wantedBeats: z.number().describe('What the file asks for'),
        wantedCostUsd: z.number(),
        limit: z.number().describe('The most model calls that prose may cause in a day'),
        summary: z.string().describe("All this in the user's language"),
      })
      .describe('The beats that HEARTBEAT.md causes in a day, and their cost'),
    toConfirm: z
      .string()
      .nullable()
      .describe('Names this plan, if it is over the limit. Send it as `plan` to confirm its rate'),
    problem: z.string().nullable(),
  })
  .openapi('Heartbeat');
export type HeartbeatView = z.infer<typeof HeartbeatView>;
