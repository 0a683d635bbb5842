import { z } from 'zod';
import { isReplyDelivered } from '../../core/outbox/run-message.ts';
import type { AgentContext, EndContext, RunContext } from '../../core/runs/contexts.ts';
import { Trust } from '../../core/workspace/labels.ts';
import { ownedBy } from '../../core/workspace/owned-by.ts';
import { put, recordType, unchanged, type Write } from '../../platform/record-type.ts';
import { withoutCredentials } from '../../text/credentials.ts';
import { shortened } from '../../text/text.ts';
import { keptUntil, type Schedule } from './schedule.ts';

const NOTE_CHARS = 2000;
const SENT_CHARS = 1000;
const MAX_SENT = 3;

/** Something that a run wrote, with the label that its context then had. */
const Written = z.object({ text: z.string(), trust: Trust, at: z.number() });
export type Written = z.infer<typeof Written>;

/** What a schedule's runs leave for the next. A run that fails or says nothing leaves the note as it was. */
const SeriesNotes = z.object({
  /** The latest final reply. `delivered` means that it was also the run's message. */
  note: Written.extend({ delivered: z.boolean() }).optional(),
  /** The latest other messages, oldest first. */
  sent: z.array(Written),
});
export type SeriesNotes = z.infer<typeof SeriesNotes>;

const notesOf = (agent: string) => `${ownedBy(agent)}schedule-notes/`;
export const notesKey = ({ agent, id }: Pick<Schedule, 'agent' | 'id'>) => notesOf(agent) + id;

export const SeriesNotesRecord = recordType('schedule-notes', SeriesNotes, {
  forget: {
    prefix: notesOf,
    clear: ({ note, sent }, scrub) => ({
      ...(note && { note: { ...note, text: scrub(note.text) } }),
      sent: sent.map((one) => ({ ...one, text: scrub(one.text) })),
    }),
  },
  restore: 'put-back',
  export: 'none',
  changes: 'none',
});

export async function readSeriesNotes({ user, agent }: AgentContext, id: string): Promise<SeriesNotes> {
  return (await user.records.get(SeriesNotesRecord, notesKey({ agent, id })))?.value ?? { sent: [] };
}

/** The write that keeps a message as it is sent, so that the next run knows of it however this one ends. */
export function keepingSent(context: RunContext, schedule: Schedule, text: string): Promise<Write> {
  return changing(context, schedule, (notes) => ({
    ...notes,
    sent: [...notes.sent, written(context, text, SENT_CHARS)].slice(-MAX_SENT),
  }));
}

/** The writes that keep a run's final reply. */
export async function keepingNote(context: EndContext, schedule: Schedule): Promise<Write[]> {
  const { outcome, reply, trust } = context;
  if (outcome.status !== 'succeeded') return [];
  // A clean run has done without the labelled texts, so later runs are not pointed to them.
  const stays = (one: Written) => trust === 'untrusted' || one.trust === 'trusted';
  const write = await changing(context, schedule, ({ note, sent }) => {
    if (reply === '') return { note: note && stays(note) ? note : undefined, sent: sent.filter(stays) };
    const replaced = note?.delivered ? [{ ...note, text: shortened(note.text, SENT_CHARS) }] : [];
    return {
      note: { ...written(context, reply, NOTE_CHARS), delivered: isReplyDelivered(context) },
      sent: [...replaced, ...sent]
        .filter(stays)
        .toSorted((a, b) => a.at - b.at)
        .slice(-MAX_SENT),
    };
  });
  return [write];
}

function written({ user, trust }: RunContext, text: string, chars: number): Written {
  return { text: shortened(withoutCredentials(text), chars).toWellFormed(), trust, at: user.clock.now() };
}

/** A recurring schedule's notes last until it is removed, however seldom it runs. */
async function changing(
  { user }: AgentContext,
  schedule: Schedule,
  change: (notes: SeriesNotes) => SeriesNotes,
): Promise<Write> {
  const key = notesKey(schedule);
  const stored = await user.records.get(SeriesNotesRecord, key);
  const expiresAt = schedule.timing.kind === 'at' ? keptUntil(user) : undefined;
  return put(SeriesNotesRecord, key, change(stored?.value ?? { sent: [] }), {
    expect: unchanged(stored),
    expiresAt,
  });
}
