import { scrubRecords } from '../erasure/scrub-records.ts';
import { MARK } from '../erasure/scrub-sessions.ts';
import { put, unchanged } from '../platform/record-type.ts';
import type { ForgetContext } from '../runs/feature.ts';
import { type Card, type Change, sourceOf } from './card.ts';
import { end } from './endings.ts';
import { Ledger } from './ledger.ts';
import { callSentinel } from './sentinel-report.ts';
import { CardRecord, ChangeRecord, HeadRecord, taskKeys } from './store.ts';

type Scrub = (text: string) => string;

/** The tasks that came out of a forgotten session are cancelled, and keep nothing but their status and dates. */
export async function forgetCards({ user, agent, session, scrub }: ForgetContext): Promise<void> {
  const head = await user.records.get(HeadRecord, taskKeys.head(agent));
  if (!head) return;
  const isFromSession = (card: Card) => session !== undefined && sourceOf(card) === session;
  for (const { id } of (await Ledger.read(user, agent)).open.filter(isFromSession)) {
    const ledger = await Ledger.read(user, agent);
    const card = ledger.peek(id);
    // Nothing else can write to the ledger of an agent that is held.
    if (card) end(ledger, card, { status: 'cancelled', by: 'user' });
    await user.records.commit(ledger.writes());
  }

  const blanked = new Set<string>();
  const blank: Scrub = (text) => text && MARK;
  await scrubRecords(user, CardRecord, taskKeys.cards(agent), (card) => {
    if (isFromSession(card)) blanked.add(card.id);
    return scrubbedCard(card, blanked.has(card.id) ? blank : scrub);
  });
  for (const id of blanked) await user.records.purge(taskKeys.history(agent, id));
  await scrubRecords(user, ChangeRecord, taskKeys.histories(agent), (change) => ({
    ...change,
    set: scrubbedFace(change.set, scrub),
  }));
  const latest = await user.records.get(HeadRecord, head.key);
  const revised = { ...(latest ?? head).value, revision: user.newId() };
  await user.records.commit([
    put(HeadRecord, head.key, revised, { expect: unchanged(latest) }),
    callSentinel(user, agent),
  ]);
}

function scrubbedCard(card: Card, scrub: Scrub): Card {
  return {
    ...scrubbedFace(card, scrub),
    activity: card.activity && scrub(card.activity),
    files: card.files.filter((path) => scrub(path) === path),
    news: card.news.map(scrub),
    verdicts: card.verdicts.map((verdict) => ({
      ...verdict,
      checks: verdict.checks.map(({ criterion, met, reason }) => ({
        criterion: scrub(criterion),
        met,
        reason: scrub(reason),
      })),
    })),
  };
}

function scrubbedFace<T extends Change['set']>(face: T, scrub: Scrub): T {
  const { name, criteria, error, blockedBy } = face;
  const texts = (['title', 'goal', 'progress', 'nextStep', 'result', 'answer'] as const).flatMap((field) => {
    const value = face[field];
    return typeof value === 'string' ? [[field, scrub(value)]] : [];
  });
  // A name may be the first few words of a title, too few to be known for a copy.
  const words = name?.replaceAll('-', ' ');
  const renamed =
    words !== undefined &&
    (scrub(words) !== words || (face.title !== undefined && scrub(face.title) !== face.title));
  return {
    ...face,
    ...Object.fromEntries(texts),
    ...(renamed && { name: 'forgotten' }),
    ...(criteria && { criteria: criteria.map(scrub) }),
    ...(error && { error: { ...error, message: scrub(error.message) } }),
    ...(blockedBy && {
      blockedBy: blockedBy.map((wait) =>
        wait.kind === 'answer' ? { ...wait, question: scrub(wait.question) } : wait,
      ),
    }),
  };
}
