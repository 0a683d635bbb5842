import { MARK } from '../erasure/scrub.ts';
import { put, unchanged } from '../platform/record-type.ts';
import type { UserScope } from '../platform/user-scope.ts';
import type { ForgetContext } from '../runs/feature.ts';
import { recordScrub, type Scrub } from '../runs/record-scrub.ts';
import { type Card, type Change, nameFor, sourceOf } from './card.ts';
import { end } from './endings.ts';
import { Ledger } from './ledger.ts';
import { callSentinel } from './sentinel-report.ts';
import { CardRecord, ChangeRecord, HeadRecord, taskKeys } from './store.ts';

export const cardScrubs = [
  recordScrub({
    kind: 'task',
    type: CardRecord,
    prefix: taskKeys.cards,
    identify: ({ id, title }) => ({ where: id, title }),
    scrub: scrubbedCard,
    sessionOf: sourceOf,
    emptied: (card) => scrubbedCard(card, (text) => text && MARK),
  }),
  recordScrub({
    kind: 'task',
    type: ChangeRecord,
    prefix: taskKeys.histories,
    identify: (_, key) => ({ where: key.split('/').at(-2) ?? '' }),
    scrub: (change, scrub) => ({ ...change, set: scrubbedFace(change.set, scrub) }),
  }),
];

/** The tasks that came out of a forgotten session are cancelled, and keep nothing but their status and dates. */
export async function forgetCards({ user, agent, session, goesWhole }: ForgetContext): Promise<void> {
  if (!(await dropCachedCards(user, agent))) return;
  const emptied: string[] = [];
  for await (const { value: card } of user.records.each(CardRecord, taskKeys.cards(agent))) {
    if (session !== undefined && sourceOf(card) === session && goesWhole('task', card.id))
      emptied.push(card.id);
  }
  for (const id of emptied) {
    const ledger = await Ledger.read(user, agent);
    const card = ledger.open.find((one) => one.id === id);
    if (!card) continue;
    // Nothing else can write to the ledger of an agent that is held.
    end(ledger, card, { status: 'cancelled', by: 'user' });
    await user.records.commit(ledger.writes());
  }
  for (const id of emptied) await user.records.purge(taskKeys.history(agent, id));
  await user.records.shredUnder(taskKeys.cards(agent));
  await user.records.commit([callSentinel(user, agent)]);
}

/** A process keeps the cards until the ledger's head changes. False if the agent has no ledger. */
async function dropCachedCards(user: UserScope, agent: string): Promise<boolean> {
  const head = await user.records.get(HeadRecord, taskKeys.head(agent));
  if (!head) return false;
  await user.records.commit([
    put(HeadRecord, head.key, { ...head.value, revision: user.newId() }, { expect: unchanged(head) }),
  ]);
  return true;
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
  const words = name === nameFor(face.title ?? '') ? undefined : name?.replaceAll('-', ' ');
  const renamed =
    name !== undefined &&
    ((face.title !== undefined && scrub(face.title) !== face.title) ||
      (words !== undefined && scrub(words) !== words));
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
