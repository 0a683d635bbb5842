import { z } from '@hono/zod-openapi';
import { wordsFor } from '../../core/accounts/profile.ts';
import { Instant } from '../../http/api.ts';
import { iso, isoOrNull } from '../../platform/clock.ts';
import { inert } from '../../text/urls.ts';
import type { Words } from '../../text/words.ts';
import { Card, type Change, Face, ReviewVerdict, TextField, type Wait } from './card.ts';
import type { Ledger } from './ledger.ts';
import { readBlockers } from './waits.ts';
import { activityInWords, shownText, waitInWords } from './wording.ts';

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
    ...Card.pick({
      inferred: true,
      files: true,
      activity: true,
      parent: true,
      trust: true,
      untrustedFields: true,
    }).shape,
    activitySummary: z.string().nullable().openapi({ description: "`activity`, in the user's words" }),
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

/** Whose cards are shown, and in what words. The cards that they wait for have been read into the ledger. */
export interface Viewer {
  ledger: Ledger;
  words: Words;
}

export async function viewerOf(ledger: Ledger, cards: Card[]): Promise<Viewer> {
  await readBlockers(ledger, cards);
  return { ledger, words: await wordsFor(ledger.user) };
}

function viewWait(card: Card, wait: Wait, { ledger, words }: Viewer): z.infer<typeof WaitView> {
  const { text, trust } = waitInWords(ledger, card, wait, words);
  return WaitView.parse({
    state: 'waiting',
    ...wait,
    ...(wait.kind === 'answer' && { question: shownText(card, 'blockedBy', wait.question) }),
    description: trust === 'trusted' ? text : inert(text, new Set()),
  });
}

function inertFace(face: Change['set'], card: Card, words: Words): Change['set'] {
  const shown = (field: TextField, text: string) => words.marked(shownText(card, field, text));
  const texts = (['title', 'goal', 'progress', 'nextStep', 'result'] as const).flatMap((field) =>
    typeof face[field] === 'string' ? [[field, shown(field, face[field])]] : [],
  );
  const error = face.error && { ...face.error, message: shown('error', face.error.message) };
  return { ...Object.fromEntries(texts), ...(error && { error }) };
}

/** Parsing leaves out what only the ledger needs. */
export function viewTask(card: Card, viewer: Viewer): TaskView {
  return TaskView.parse({
    ...card,
    ...inertFace(card, card, viewer.words),
    agent: card.origin.replyTo.agent,
    runId: card.work?.runId ?? null,
    activitySummary:
      card.activity && shownText(card, 'activity', activityInWords(card.activity, viewer.words)),
    dueAt: isoOrNull(card.dueAt),
    blockedBy: card.blockedBy.map((wait) => viewWait(card, wait, viewer)),
    verdicts: card.verdicts.map((verdict) => ({ ...verdict, at: iso(verdict.at) })),
    createdAt: iso(card.createdAt),
    updatedAt: iso(card.updatedAt),
    endedAt: isoOrNull(card.endedAt),
  });
}

export function viewChange(
  { at, by, set: { dueAt, blockedBy, ...same } }: Change,
  current: Card,
  viewer: Viewer,
): z.infer<typeof ChangeView> {
  // A field that is clean now may once have held outside text.
  const card = { ...current, untrustedFields: current.trust === 'trusted' ? [] : TextField.options };
  const set = {
    ...same,
    ...inertFace(same, card, viewer.words),
    dueAt: dueAt === undefined ? undefined : isoOrNull(dueAt),
    blockedBy: blockedBy?.map((wait) => viewWait(card, wait, viewer)),
  };
  return { at: iso(at), by, set };
}
