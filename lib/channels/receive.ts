import { agentName } from '../core/accounts/agent-name.ts';
import { findAgent, MAIN_AGENT, requireAgent } from '../core/accounts/agents.ts';
import { Language, readProfile, wordsFor } from '../core/accounts/profile.ts';
import { isSuspended } from '../core/accounts/suspension.ts';
import { MAIN_SESSION } from '../core/runs/sessions.ts';
import { Workspace } from '../core/workspace/workspace.ts';
import { Fault, isOutage } from '../platform/fault.ts';
import type { Platform } from '../platform/platform.ts';
import type { Write } from '../platform/record-type.ts';
import type { UserScope } from '../platform/user-scope.ts';
import { wordsIn } from '../text/words.ts';
import { dropDownloads, putArrival } from './arrivals.ts';
import type { Incoming } from './channel.ts';
import { carryOut, commandIn, waitsItsTurn } from './chat-commands.ts';
import { type Link, ownerOf, pair } from './links.ts';
import { findOrigin } from './origins.ts';
import { type Press, type Pressed, takePress } from './presses.ts';
import { tell } from './relay.ts';
import { once } from './seen.ts';

/** Some services keep every message that begins with a slash for themselves. */
const PAIRING = /^(?:\/start\s+(\S+)|pair\s+([0-9a-f]{20}))$/i;

/**
 * Stores what a channel has brought. It waits on nothing but storage, so a webhook answers within its deadline. It is
 * safe to repeat, and must be repeated if it throws. It returns what to tell a sender for whom nothing can be stored.
 * A stranger is told nothing, unless they send a wrong code.
 */
export async function receive(
  platform: Platform,
  channel: string,
  message: Incoming,
): Promise<string | undefined> {
  const [, started, code = started] = (!message.forwarded && PAIRING.exec(message.text.trim())) || [];
  if (code) return answerPairing(platform, channel, message, code);

  const owner = await ownerOf(platform, channel, message.address);
  if (!owner) return undefined;
  const { user, link } = owner;
  if (await isSuspended(user)) return (await wordsFor(user)).say('channel.suspended');
  await once(user, deliveryOf(channel, message), () => writesFor(user, link.value, message));
  return undefined;
}

/** As `receive`, for a message that was found in a chat's history after a time with no connection. */
export async function receiveMissed(platform: Platform, channel: string, message: Incoming): Promise<void> {
  if (!PAIRING.test(message.text.trim())) await receive(platform, channel, message);
}

/** Acts on the press of one of a message's `buttons`, under the same rules as `receive`. */
export async function receivePress(
  platform: Platform,
  channel: string,
  press: Press,
): Promise<Pressed | undefined> {
  const { user } = (await ownerOf(platform, channel, press.address)) ?? {};
  if (!user) return undefined;
  if (!(await isSuspended(user))) return takePress(user, channel, press);
  return { answer: (await wordsFor(user)).say('channel.suspended'), isLive: () => true };
}

const deliveryOf = (channel: string, { address, id, edited, order }: Incoming) => [
  channel,
  address,
  id,
  edited ? order : 0,
];

/** Until the sender has chosen a language with us, they are answered in the one that their chat service reports. */
async function answerPairing(
  platform: Platform,
  channel: string,
  message: Incoming,
  code: string,
): Promise<string | undefined> {
  const paired = await pair(platform, channel, message.address, code);
  const chosen = paired && (await readProfile(paired.user)).language;
  const words = wordsIn({
    language: chosen ?? Language.safeParse(message.language).data ?? null,
    timezone: 'UTC',
  });
  if (!paired) return words.say('channel.wrong_code');

  const { user, agent } = paired;
  const text = words.say('channel.paired', { name: await agentName(new Workspace(user, agent), words) });
  await once(user, deliveryOf(channel, message), async () => [
    tell(user, { channel }, { agent, session: MAIN_SESSION }, text),
  ]);
  return undefined;
}

/** A reply or an edit goes to the conversation that has the earlier message. */
async function writesFor(user: UserScope, link: Link, message: Incoming): Promise<Write[]> {
  if (message.edited && commandIn({ ...message, edited: false })) return [];
  const origin =
    (await findOrigin(user, link, message.edited ? message.id : undefined)) ??
    (await findOrigin(user, link, message.answers?.id));
  const { agent = link.agent, session = MAIN_SESSION } = origin ?? {};
  const via = { channel: link.channel, thread: message.thread };
  const isGone = (await findAgent(user, agent))?.value.deleting ?? agent !== MAIN_AGENT;
  // A message can be sent only by an agent that exists.
  const ref = isGone ? { agent: MAIN_AGENT, session: MAIN_SESSION } : { agent, session };
  await requireAgent(user, ref.agent);

  const command = commandIn(message);
  try {
    if (command && !waitsItsTurn(command))
      return await carryOut(command, { user, via, ref, words: await wordsFor(user) });
    if (isGone) throw new Fault('not_found', 'The agent has been deleted.');
    const arrival = { ...ref, channel: link.channel, message };
    return [
      await putArrival(user, arrival),
      ...(command?.name === 'stop' ? await dropDownloads(user, arrival) : []),
    ];
  } catch (error) {
    if (!(error instanceof Fault) || isOutage(error)) throw error;
    return [tell(user, via, ref, (await wordsFor(user)).say('channel.refused', { why: error.code }))];
  }
}
