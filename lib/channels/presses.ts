import { agentName } from '../core/accounts/agent-name.ts';
import { listAgents, whileFree } from '../core/accounts/agents.ts';
import { wordsFor } from '../core/accounts/profile.ts';
import { type Decision, decideApproval, decideGroup } from '../core/gate/decide.ts';
import type { Approval } from '../core/questions/approvals.ts';
import { requireApproval, requireGroup } from '../core/questions/find-approvals.ts';
import type { Via } from '../core/runs/run.ts';
import { Workspace } from '../core/workspace/workspace.ts';
import { Fault, isFault, isOutage } from '../platform/fault.ts';
import { derivedId } from '../platform/ids.ts';
import type { UserScope } from '../platform/user-scope.ts';
import type { Words } from '../text/words.ts';
import { exactCalls } from './approval-request.ts';
import { readPress, type Verb } from './buttons.ts';
import type { Button } from './channel.ts';
import { changeLink } from './links.ts';
import { findOrigin } from './origins.ts';
import { relay } from './relay.ts';
import { once } from './seen.ts';

/** What to tell the owner at once, and which of the request's buttons still have a use. */
export interface Pressed {
  answer: string;
  isLive(press: string): boolean;
  /** The message's buttons that still have a use. Undefined if they are to stay as they are. */
  left?: Button[][];
}

const DECISIONS: Record<Exclude<Verb, 'details' | 'agent'>, Decision> = {
  approve: { decision: 'approve' },
  approve_all: { decision: 'approve' },
  deny: { decision: 'deny' },
  deny_all: { decision: 'deny' },
  recipient: { decision: 'approve', always: { offer: 'recipient', free: [] } },
  schedule: { decision: 'approve', always: { offer: 'schedule', free: [] } },
  ruling: { decision: 'approve', always: { offer: 'ruling', free: [] } },
};

const namesOneCall = (verb: Verb) => ['approve', 'deny', 'recipient'].includes(verb);

/** The press of one of a message's `buttons`. */
export interface Press {
  address: string;
  /** The same however often the press is delivered. */
  id: string;
  press: string;
  /** The message that has the button. */
  message?: string;
  thread?: string;
}

/** Acts on a button that the owner has pressed. It is safe to repeat. */
export async function takePress(
  user: UserScope,
  channel: string,
  press: Press,
): Promise<Pressed | undefined> {
  const { verb, id } = readPress(press.press) ?? {};
  if (!verb || !id) return undefined;

  const words = await wordsFor(user);
  const chat = { channel, ...press };
  if (verb === 'agent') return { answer: await switchByButton(user, chat, id, words), isLive: () => true };

  const answer = await act(user, chat, { verb, id }, words).catch((error: unknown) => {
    if (!(error instanceof Fault) || isOutage(error)) throw error;
    return words.say('pressed.refused', { why: error.code });
  });
  const [pending, origin] = await Promise.all([
    pendingBeside(user, verb, id),
    findOrigin(user, chat, press.message),
  ]);
  const live = pending.flatMap((call) => [call.id, call.groupId]);
  const isLive = (other: string) => live.includes(readPress(other)?.id ?? '');
  const left = origin?.buttons
    ?.map((row) => row.filter((one) => isLive(one.press)))
    .filter((row) => row.length > 0);
  return { answer, isLive, left };
}

async function switchByButton(
  user: UserScope,
  { channel, address, id }: Press & Via,
  handle: string,
  words: Words,
): Promise<string> {
  const agent = (await listAgents(user)).find((one) => derivedId(one.id) === handle)?.id;
  if (!agent) return words.say('channel.refused', { why: 'not_found' });
  await once(user, [channel, address, id], async () => [await changeLink(user, channel, { agent })]);
  return words.say('command.switched', { name: await agentName(new Workspace(user, agent), words) });
}

async function act(
  user: UserScope,
  chat: Press & Via,
  { verb, id }: { verb: Exclude<Verb, 'agent'>; id: string },
  words: Words,
): Promise<string> {
  const pending = await pendingBeside(user, verb, id);
  if (verb === 'details') return showExactly(user, chat, pending, words);

  const { decision, always } = DECISIONS[verb];
  await (namesOneCall(verb) ? decideApproval : decideGroup)(user, id, { decision, always });
  if (!always) return words.say(`pressed.${decision}`);
  // Approving again changes nothing, so it gives no permission either.
  const wasPending = pending.some((call) => [call.id, call.groupId].includes(id));
  return wasPending ? words.say('pressed.always') : words.say('pressed.refused', { why: 'already_decided' });
}

async function showExactly(
  user: UserScope,
  chat: Press & Via,
  calls: Approval[],
  words: Words,
): Promise<string> {
  const place = calls[0]?.origin.replyTo;
  if (!place) return words.say('pressed.refused', { why: 'already_decided' });

  const writes = exactCalls(calls, words).map((message) => relay(user, chat, place, message));
  await once(user, [chat.channel, chat.address, chat.id], async () => [
    await whileFree(user, place.agent),
    ...writes,
  ]);
  return words.say(writes.length > 0 ? 'pressed.details' : 'pressed.inApp');
}

/** The pending calls of the group that a button belongs to. */
async function pendingBeside(user: UserScope, verb: Verb, id: string): Promise<Approval[]> {
  try {
    const groupId = namesOneCall(verb) ? (await requireApproval(user, id)).value.groupId : id;
    return (await requireGroup(user, groupId)).flatMap(({ value }) =>
      value.status === 'pending' ? value : [],
    );
  } catch (error) {
    if (isFault(error, 'not_found')) return [];
    throw error;
  }
}
