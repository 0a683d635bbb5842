import { z } from 'zod';
import { parseTime } from '../../core/accounts/local-time.ts';
import { readProfile } from '../../core/accounts/profile.ts';
import { wordsOf } from '../../core/messages/message.ts';
import { putChanged } from '../../core/runs/changes.ts';
import { DAY, HOUR } from '../../platform/clock.ts';
import { timeOrderedId } from '../../platform/ids.ts';
import { put } from '../../platform/record-type.ts';
import { oneLine } from '../../text/note-lines.ts';
import { withoutSilence } from '../../text/silence.ts';
import { keyTermsOf, overlap } from '../../text/terms.ts';
import { clipped } from '../../text/text.ts';
import type { Extractor } from '../memory/index.ts';
import {
  type Commitment,
  CommitmentRecord,
  cleanTextOf,
  close,
  closedOf,
  LEAST_WINDOW_MS,
  MAX_WINDOW_MS,
  openCommitments,
  openOf,
} from './commitment.ts';
import inferring from './prompts/commitments.md';
import settling from './prompts/settled.md';

const CONFIDENCE_FLOOR = 0.7;
const MAX_OPEN = 50;
const MAX_AT_ONCE = 5;
const MAX_AHEAD_MS = 366 * DAY;

/** Texts that share this much of their words are about one thing. */
const SAME = 0.5;

const Inferred = z.object({
  kind: z.enum(['promise', 'open_loop']),
  text: z.string(),
  followUp: z.string(),
  from: z.string(),
  until: z.string(),
  confidence: z.number(),
});

const lineOf = (text: string, maxChars: number) =>
  clipped(oneLine(withoutSilence(text), text.length), maxChars);

export const infer: Extractor<z.infer<typeof Inferred>> = {
  field: 'commitments',
  instructions: inferring,
  item: Inferred,

  known: async ({ user, agent }) =>
    (await openCommitments(user, agent))
      .map(({ value }) => `- ${value.id}: ${cleanTextOf(value)}`)
      .join('\n'),

  async file(items, { user, agent, session, messages }) {
    const now = user.clock.now();
    const [{ timezone }, open, closed] = await Promise.all([
      readProfile(user),
      openCommitments(user, agent),
      user.records.list(CommitmentRecord, { prefix: closedOf(agent), reverse: true, limit: MAX_OPEN }),
    ]);
    // A commitment that was dismissed or sent does not come back when the user speaks of it again.
    const known = [...open, ...closed.filter(({ value }) => value.expiresAt + DAY > now)].map(({ value }) =>
      keyTermsOf(value.text),
    );
    const conversationTerms = keyTermsOf(messages.map(wordsOf).join('\n'));

    const made: Commitment[] = [];
    for (const { kind, confidence, from, until, ...words } of items) {
      const [text, followUp] = [lineOf(words.text, 300), lineOf(words.followUp, 600)];
      const terms = keyTermsOf(text);
      const window = windowOf(from, until, timezone, now);
      if (!window || confidence < CONFIDENCE_FLOOR || followUp === '') continue;
      if (overlap(terms, conversationTerms) === 0 || known.some((other) => overlap(terms, other) >= SAME))
        continue;
      if (made.length >= Math.min(MAX_AT_ONCE, MAX_OPEN - open.length)) break;
      known.push(terms);
      made.push({
        id: timeOrderedId(now),
        agent,
        session,
        kind,
        text,
        followUp,
        confidence,
        status: 'pending',
        ...window,
        trust: 'trusted',
        createdAt: now,
      });
    }

    return made.flatMap((commitment) => [
      put(CommitmentRecord, openOf(agent) + commitment.id, commitment),
      putChanged(user, agent),
    ]);
  },
};

/**
 * The window in which a follow-up may be made. It is undefined if its start is unreadable or too far off, or its
 * time is over.
 */
function windowOf(
  from: string,
  until: string,
  timezone: string,
  now: number,
): Pick<Commitment, 'dueAt' | 'expiresAt'> | undefined {
  const start = parseTime(from, timezone, '09:00');
  if (start === undefined || start > now + MAX_AHEAD_MS) return undefined;
  const end = parseTime(until, timezone, '23:59') ?? start + 3 * DAY;
  const expiresAt = Math.min(Math.max(end, start + LEAST_WINDOW_MS), start + MAX_WINDOW_MS);
  // Nobody wants to be asked about what they have only just said.
  const dueAt = Math.max(start, now + HOUR);
  return expiresAt > dueAt ? { dueAt, expiresAt } : undefined;
}

export const settle: Extractor<string> = {
  field: 'settled',
  instructions: settling,
  item: z.string(),
  async file(ids, { user, agent }) {
    const settled = (await openCommitments(user, agent))
      .filter(({ value }) => ids.includes(value.id))
      .slice(0, 10);
    return settled.flatMap((one) => close(user, one, 'settled'));
  },
};
