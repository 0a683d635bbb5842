import { agentName } from '../core/accounts/agent-name.ts';
import { requireAgent } from '../core/accounts/agents.ts';
import { Language, readProfile, wordsFor } from '../core/accounts/profile.ts';
import { isSuspended } from '../core/accounts/suspension.ts';
import { attach } from '../core/attachments/attach.ts';
import { NO_CAPTION } from '../core/messages/message.ts';
import { acceptMessage } from '../core/runs/accept.ts';
import { MAIN_SESSION } from '../core/runs/sessions.ts';
import { Workspace } from '../core/workspace/workspace.ts';
import { Fault, isOutage } from '../platform/fault.ts';
import type { Platform } from '../platform/platform.ts';
import type { UserScope } from '../platform/user-scope.ts';
import { wordsIn } from '../text/words.ts';
import type { Incoming } from './channel.ts';
import { type Link, ownerOf, pair } from './links.ts';
import { type Pressed, takePress } from './presses.ts';
import { OriginRecord, originKey } from './relay.ts';

/**
 * Acts on what a channel has brought, and returns what to tell its sender at once. A stranger is told nothing.
 * The call is safe to repeat, and must be repeated if it throws.
 */
export async function receive(
  platform: Platform,
  channel: string,
  incoming: Incoming,
): Promise<string | undefined> {
  if (incoming.kind === 'pairing') return answerPairing(platform, channel, incoming);

  const owner = await ownerOf(platform, channel, incoming.address);
  if (!owner) return undefined;
  const { user, link } = owner;
  if (await isSuspended(user)) return (await wordsFor(user)).say('channel.suspended');
  return take(user, link.value, incoming);
}

/** Acts on the press of one of a message's `buttons`, under the same rules as `receive`. */
export async function receivePress(
  platform: Platform,
  channel: string,
  { address, press }: { address: string; press: string },
): Promise<Pressed | undefined> {
  const { user } = (await ownerOf(platform, channel, address)) ?? {};
  if (!user) return undefined;
  if (!(await isSuspended(user))) return takePress(user, channel, press);
  return { answer: (await wordsFor(user)).say('channel.suspended'), isLive: () => true };
}

/** Until the sender has chosen a language with us, they are answered in the one that their chat service reports. */
async function answerPairing(
  platform: Platform,
  channel: string,
  { address, code, language }: Extract<Incoming, { kind: 'pairing' }>,
): Promise<string> {
  const paired = await pair(platform, channel, address, code);
  const chosen = paired && (await readProfile(paired.user)).language;
  const words = wordsIn({ language: chosen ?? Language.safeParse(language).data ?? null, timezone: 'UTC' });
  if (!paired) return words.say('channel.wrong_code');
  return words.say('channel.paired', {
    name: await agentName(new Workspace(paired.user, paired.agent), words),
  });
}

/** Returns why the message was not taken, if it was not. */
async function take(
  user: UserScope,
  link: Link,
  message: Extract<Incoming, { kind: 'message' }>,
): Promise<string | undefined> {
  try {
    return void (await accept(user, link, message));
  } catch (error) {
    if (!(error instanceof Fault) || isOutage(error)) throw error;
    user.log('info', 'channel.refused', { channel: link.channel, code: error.code });
    const isFile = message.files.length > 0 && error.code === 'invalid_request';
    return (await wordsFor(user)).say('channel.refused', { why: isFile ? 'unreadable' : error.code });
  }
}

async function accept(
  user: UserScope,
  link: Link,
  { id, text, forwarded, files, answers }: Extract<Incoming, { kind: 'message' }>,
): Promise<void> {
  const origin =
    answers === undefined ? undefined : await user.records.get(OriginRecord, originKey(link, answers));
  const { agent = link.agent, session = MAIN_SESSION, position } = origin?.value ?? {};
  await requireAgent(user, agent);

  await acceptMessage(user, {
    ...{ agent, session, forwarded },
    text: text.trim() === '' ? NO_CAPTION : text,
    steers: true,
    replyTo: position,
    via: link.channel,
    idempotencyKey: `${link.channel}/${link.address}/${id}`,
    attach:
      files.length > 0
        ? (runId) => attach(new Workspace(user, agent), runId, files, { forwarded })
        : undefined,
  });
}
