import { z } from 'zod';
import { wordsOf } from '../../core/messages/message.ts';
import { postNotice } from '../../core/outbox/outbox.ts';
import type { AgentContext, Contribution, WakeContext } from '../../core/runs/contexts.ts';
import { findRun } from '../../core/runs/run.ts';
import { ownedBy } from '../../core/workspace/owned-by.ts';
import { Fault } from '../../platform/fault.ts';
import { derivedId } from '../../platform/ids.ts';
import { topicUnder } from '../../platform/record-policies.ts';
import { put, recordType, remove, type Stored } from '../../platform/record-type.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import { type Credential, credentialsIn } from '../../text/credentials.ts';
import { MARK } from '../../text/forgotten.ts';
import { urlsIn } from '../../text/urls.ts';
import { originOf, Place, SecretValue } from './input.ts';
import { DEFAULT_PLACE } from './service.ts';

const OFFERED =
  "The user has been told how to store the key as a service's secret, in the app's Settings. Your briefing will list the service once they do.";

const MAX_OFFERS_A_MESSAGE = 3;

/** A key's last four characters tell it from another. They would give away too much of a shorter key than this. */
const MIN_CHARS_FOR_ENDING = 20;

/**
 * The offer to store a key that the owner pasted in chat. The key itself stays in their message until they accept. The
 * record is kept after it is answered, so that they are not asked again.
 */
export const PastedKey = z.object({
  id: z.string(),
  agent: z.string(),
  runId: z.string().describe('The run whose message holds the key'),
  ending: z.string().describe("The key's last four characters. It is empty for a short key"),
  origin: z.string().nullable().describe("The key's vendor, or else the one address in the message"),
  in: z.string().describe('The header or field that carries the key'),
  status: z.enum(['open', 'closed']),
  createdAt: z.number(),
});
export type PastedKey = z.infer<typeof PastedKey>;

export const pastedOf = (agent: string) => `${ownedBy(agent)}pasted-key/`;

export const PastedRecord = recordType('pasted-key', PastedKey, {
  // `forgetOffers` removes an offer with its message.
  forget: 'own-step',
  restore: 'put-back',
  export: 'none',
  changes: topicUnder('rights', pastedOf),
});

const idOf = (user: UserScope, { value }: Credential) => derivedId('pasted-key', user.id, value);

/** Offers, once for each key, to store it as a service's secret. No model has a hand in the offer. */
export async function offerToStore(context: WakeContext): Promise<Contribution | undefined> {
  const { user, agent, session, message, credentials, words } = context;
  // A forwarded key is a stranger's, and would send the owner's data to the stranger's account.
  if (message.trust !== 'trusted' || credentials.length === 0) return undefined;

  const storable = credentials.filter(
    ({ neverSent, value }) => !neverSent && SecretValue.safeParse(value).success,
  );
  const distinct = new Map(storable.map((one) => [idOf(user, one), one]));
  const offers = [...distinct.values()].slice(0, MAX_OFFERS_A_MESSAGE).map((one) => offerOf(one, context));
  const earlier = await Promise.all(
    offers.map(({ id }) => user.records.get(PastedRecord, pastedOf(agent) + id)),
  );
  const fresh = offers.filter((_, index) => !earlier[index]);
  if (fresh.length === 0) return { notices: [words.notice('key_left_out')] };

  const draft = { agent, session, trust: 'trusted' as const, runId: message.id, wanted: true };
  return {
    notes: [{ text: OFFERED, trust: 'trusted' }],
    writes: [
      ...fresh.map((offer) => put(PastedRecord, pastedOf(agent) + offer.id, offer, { expect: 'absent' })),
      postNotice(user, draft, words.notice('key_offer', { count: fresh.length })),
    ],
  };
}

function offerOf(credential: Credential, { user, agent, message }: WakeContext): PastedKey {
  const { value, origin, place } = credential;
  const typed = new Set(urlsIn(wordsOf(message)).map(originOf));
  const [only] = typed.size === 1 ? typed : [];
  return {
    id: idOf(user, credential),
    agent,
    runId: message.id,
    ending: value.length >= MIN_CHARS_FOR_ENDING ? value.slice(-4) : '',
    origin: origin ?? only ?? null,
    in: Place.safeParse(place).data ?? DEFAULT_PLACE,
    status: 'open',
    createdAt: user.clock.now(),
  };
}

export async function requireOffer(user: UserScope, agent: string, id: string): Promise<Stored<PastedKey>> {
  const offer = await user.records.get(PastedRecord, pastedOf(agent) + id);
  if (!offer) throw new Fault('not_found', `There is no pasted key "${id}".`);
  return offer;
}

/** Reads the key from the message that it was pasted in. */
export async function pastedValue(user: UserScope, { id, runId, status }: PastedKey): Promise<string> {
  if (status === 'closed') throw new Fault('already_decided', 'That offer has been answered already.');
  const found = credentialsIn(await typedIn(user, runId)).find((one) => idOf(user, one) === id);
  if (!found) throw new Fault('not_found', 'The message that held the key is gone. Give the key itself.');
  return found.value;
}

async function typedIn(user: UserScope, runId: string): Promise<string> {
  const run = await findRun(user, runId);
  return run ? wordsOf(run.value.message) : '';
}

/** An offer holds a hash of its key and an address from its message, so it goes if any of that message is forgotten. */
export async function forgetOffers({ user, agent }: AgentContext): Promise<void> {
  for await (const { key, value } of user.records.each(PastedRecord, pastedOf(agent))) {
    const typed = await typedIn(user, value.runId);
    if (typed === '' || typed.includes(MARK)) await user.records.commit([remove(key)]);
  }
}

/** An offer that a forget has removed meanwhile stays gone. */
export async function closeOffer(user: UserScope, { key, value, version }: Stored<PastedKey>): Promise<void> {
  await user.records.commit([
    put(PastedRecord, key, { ...value, status: 'closed' }, { expect: { version } }),
  ]);
}
