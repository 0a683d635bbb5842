import { z } from '@hono/zod-openapi';
import { Instant } from '../../http/api.ts';
import { iso, isoOrNull } from '../../platform/clock.ts';
import { inert } from '../../text/urls.ts';
import { Card, type Change, Face, ReviewVerdict, type Wait } from './card.ts';
import { describeWait } from './describe.ts';

const WaitView = z.object({
  kind: z.enum(['task', 'child', 'answer', 'file', 'approval']),
  state: z.enum(['waiting', 'failed', 'cancelled']),
  description: z.string(),
  id: z.string().optional(),
  question: z.string().optional(),
  path: z.string().optional(),
});

const FaceView = z.object({ ...Face.shape, dueAt: Instant.nullable(), blockedBy: z.array(WaitView) });

export const TaskView = z
  .object({
    id: z.string(),
    ...FaceView.shape,
    ...Card.pick({ inferred: true, files: true, activity: true, parent: true, trust: true }).shape,
    agent: z.string(),
    runId: z.string().nullable().openapi({ description: "Its sub-agent's run, while there is one" }),
    verdicts: z.array(z.object({ ...ReviewVerdict.shape, at: Instant })),
    createdAt: Instant,
    updatedAt: Instant,
    endedAt: Instant.nullable(),
  })
  .openapi('Task');
export type TaskView = z.infer<typeof TaskView>;

export const ChangeView = z
  .object({ at: Instant, by: z.string(), set: FaceView.partial() })
  .openapi('TaskChange');

export const TaskDetail = z.object({ ...TaskView.shape, history: z.array(ChangeView) }).openapi('TaskDetail');
export type TaskDetail = z.infer<typeof TaskDetail>;

function viewWait(wait: Wait): z.infer<typeof WaitView> {
  return WaitView.parse({ state: 'waiting', ...wait, description: describeWait(wait) });
}

/** Makes the text of an untrusted card inert, because a client may well show these fields as Markdown. */
function inertFace(face: Change['set'], { trust, links }: Card): Change['set'] {
  const fields = trust === 'trusted' ? [] : (['title', 'goal', 'progress', 'nextStep', 'result'] as const);
  return Object.fromEntries(
    fields.flatMap((field) =>
      typeof face[field] === 'string' ? [[field, inert(face[field], new Set(links))]] : [],
    ),
  );
}

/** Parsing leaves out what only the ledger needs. */
export function viewTask(card: Card): TaskView {
  return TaskView.parse({
    ...card,
    ...inertFace(card, card),
    agent: card.origin.replyTo.agent,
    runId: card.work?.runId ?? null,
    dueAt: isoOrNull(card.dueAt),
    blockedBy: card.blockedBy.map(viewWait),
    verdicts: card.verdicts.map((verdict) => ({ ...verdict, at: iso(verdict.at) })),
    createdAt: iso(card.createdAt),
    updatedAt: iso(card.updatedAt),
    endedAt: isoOrNull(card.endedAt),
  });
}

export function viewChange(
  { at, by, set: { dueAt, blockedBy, ...same } }: Change,
  card: Card,
): z.infer<typeof ChangeView> {
  const set = {
    ...same,
    ...inertFace(same, card),
    dueAt: dueAt === undefined ? undefined : isoOrNull(dueAt),
    blockedBy: blockedBy?.map(viewWait),
  };
  return { at: iso(at), by, set };
}
