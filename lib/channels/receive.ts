import { requireAgent } from '../core/accounts/agents.ts';
import { isSuspended, SUSPENDED } from '../core/accounts/suspension.ts';
import { attach, NO_CAPTION } from '../core/attachments/attach.ts';
import { decideApproval } from '../core/gate/decide.ts';
import { acceptMessage } from '../core/runs/accept.ts';
import { MAIN_SESSION } from '../core/runs/sessions.ts';
import { Workspace } from '../core/workspace/workspace.ts';
import { Fault, isOutage } from '../platform/fault.ts';
import type { Platform } from '../platform/platform.ts';
import type { UserScope } from '../platform/user-scope.ts';
import type { Incoming } from './channel.ts';
import { type Link, ownerOf, pair } from './links.ts';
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
  if (incoming.kind === 'pairing') {
    const agent = await pair(platform, channel, incoming.address, incoming.code);
    return agent
      ? `This chat is now paired with your agent "${agent}".`
      : 'That code is wrong, used or expired. Get a new one in the app.';
  }

  const owner = await ownerOf(platform, channel, incoming.address);
  if (!owner) return undefined;
  const { user, link } = owner;
  if (await isSuspended(user)) return SUSPENDED;

  try {
    if (incoming.kind === 'message') return void (await accept(user, link.value, incoming));
    const { approval, approved } = incoming;
    await decideApproval(user, approval, { decision: approved ? 'approve' : 'deny' });
    return approved ? 'Approved.' : 'Denied.';
  } catch (error) {
    if (error instanceof Fault && !isOutage(error)) return error.message;
    throw error;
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
