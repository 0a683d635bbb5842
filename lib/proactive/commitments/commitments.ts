import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { describeTime, parseTime } from '../../accounts/local-time.ts';
import { readProfile } from '../../accounts/profile.ts';
import { oneLine } from '../../memory/note-lines.ts';
import { keyTermsOf, overlap } from '../../memory/terms.ts';
import { DAY, HOUR } from '../../platform/clock.ts';
import { timeOrderedId } from '../../platform/ids.ts';
import { put } from '../../platform/record-type.ts';
import type { Extractor, Feature } from '../../runs/feature.ts';
import { recordScrub } from '../../runs/record-scrub.ts';
import { withoutSilence } from '../../runs/silence.ts';
import { callHeartbeat } from '../heartbeat/state.ts';
import inferring from '../prompts/commitments.md';
import settling from '../prompts/settled.md';
import {
  type Commitment,
  CommitmentRecord,
  close,
  closedOf,
  commitmentsOf,
  LEAST_WINDOW_MS,
  MAX_WINDOW_MS,
  openCommitments,
  openOf,
} from './commitment.ts';

const CONFIDENCE_FLOOR = 0.7;
const MAX_OPEN = 50;
const MAX_AT_ONCE = 5;
const MAX_BRIEFED = 5;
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

const infer: Extractor<z.infer<typeof Inferred>> = {
  field: 'commitments',
  instructions: inferring,
  item: Inferred,

  known: async ({ user, agent }) =>
    (await openCommitments(user, agent)).map(({ value }) => `- ${value.id}: ${value.text}`).join('\n'),

  async file(items, { user, agent, session, said }) {
    const now = user.clock.now();
    const [{ timezone }, open, closed] = await Promise.all([
      readProfile(user),
      openCommitments(user, agent),
      user.records.list(CommitmentRecord, { prefix: closedOf(agent), reverse: true, limit: MAX_OPEN }),
    ]);
    // One that was dismissed or sent does not come back when the user speaks of it again.
    const known = [...open, ...closed.filter(({ value }) => value.expiresAt + DAY > now)].map(({ value }) =>
      keyTermsOf(value.text),
    );
    const spoken = keyTermsOf(said.map(({ text }) => text).join('\n'));
    const made: Commitment[] = [];
    for (const { kind, confidence, from, until, ...words } of items) {
      const [text, followUp] = [
        oneLine(withoutSilence(words.text), 300),
        oneLine(withoutSilence(words.followUp)),
      ];
      const terms = keyTermsOf(text);
      const window = windowOf(from, until, timezone, now);
      if (!window || confidence < CONFIDENCE_FLOOR || followUp === '') continue;
      if (overlap(terms, spoken) === 0 || known.some((other) => overlap(terms, other) >= SAME)) continue;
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
      callHeartbeat(user, agent),
    ]);
  },
};

/** When a follow-up may be made. Undefined if its start is unreadable or too far off, or its time is over. */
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

const settle: Extractor<string> = {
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

/** Follow-ups that the flush finds in a conversation. The heartbeat makes them. */
export const commitments: Feature = {
  name: 'commitments',
  extractors: [infer, settle],

  async onWake({ user, agent, kind, bare, timezone }) {
    if (!kind.briefed || bare) return undefined;
    const open = (await openCommitments(user, agent))
      .map(({ value }) => value)
      .sort((a, b) => a.dueAt - b.dueAt);
    const lines = open
      .slice(0, MAX_BRIEFED)
      .map(({ id, text, dueAt }): [string, string] => [
        id,
        `${text} (from ${describeTime(dueAt, timezone)})`,
      ]);
    return { briefing: [{ title: 'Follow-ups that you will be woken for', lines }] };
  },

  scrubs: [
    recordScrub({
      kind: 'commitment',
      type: CommitmentRecord,
      prefix: commitmentsOf,
      identify: ({ id, text }) => ({ where: id, title: text }),
      sessionOf: ({ session }) => session,
      scrub: (one, scrub) =>
        isDeepStrictEqual([one.text, one.followUp].map(scrub), [one.text, one.followUp]) ? one : undefined,
    }),
  ],
};
