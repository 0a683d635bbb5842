import { whileFree } from '../core/accounts/agents.ts';
import { wordsFor } from '../core/accounts/profile.ts';
import { type Decision, decideApproval, decideGroup } from '../core/gate/decide.ts';
import type { Approval } from '../core/questions/approvals.ts';
import { requireApproval, requireGroup } from '../core/questions/find-approvals.ts';
import { Fault, isFault, isOutage } from '../platform/fault.ts';
import { CONTENDED, untilUncontended } from '../platform/records.ts';
import type { UserScope } from '../platform/user-scope.ts';
import type { Words } from '../text/words.ts';
import { exactCalls } from './approval-request.ts';
import { readPress, type Verb } from './buttons.ts';
import { relay } from './relay.ts';

/** What to tell the owner at once, and which of the request's buttons still have a use. */
export interface Pressed {
  answer: string;
  isLive(press: string): boolean;
}

const DECISIONS: Record<Exclude<Verb, 'details'>, Decision> = {
  approve: { decision: 'approve' },
  approve_all: { decision: 'approve' },
  deny: { decision: 'deny' },
  deny_all: { decision: 'deny' },
  recipient: { decision: 'approve', always: { offer: 'recipient', free: [] } },
  schedule: { decision: 'approve', always: { offer: 'schedule', free: [] } },
  ruling: { decision: 'approve', always: { offer: 'ruling', free: [] } },
};

const namesOneCall = (verb: Verb) => ['approve', 'deny', 'recipient'].includes(verb);

/** Acts on a button that the owner has pressed. It is safe to repeat. */
export async function takePress(
  user: UserScope,
  channel: string,
  press: string,
): Promise<Pressed | undefined> {
  const { verb, id } = readPress(press) ?? {};
  if (!verb || !id) return undefined;

  const words = await wordsFor(user);
  const answer = await act(user, channel, { verb, id }, words).catch((error: unknown) => {
    if (!(error instanceof Fault) || isOutage(error)) throw error;
    return words.say('pressed.refused', { why: error.code });
  });
  const live = (await pendingBeside(user, verb, id)).flatMap((call) => [call.id, call.groupId]);
  return { answer, isLive: (other) => live.includes(readPress(other)?.id ?? '') };
}

async function act(
  user: UserScope,
  channel: string,
  { verb, id }: { verb: Verb; id: string },
  words: Words,
): Promise<string> {
  const pending = await pendingBeside(user, verb, id);
  if (verb === 'details') return showExactly(user, channel, pending, words);

  const { decision, always } = DECISIONS[verb];
  await (namesOneCall(verb) ? decideApproval : decideGroup)(user, id, { decision, always });
  if (!always) return words.say(`pressed.${decision}`);
  // Approving again changes nothing, so it gives no permission either.
  const wasPending = pending.some((call) => [call.id, call.groupId].includes(id));
  return wasPending ? words.say('pressed.always') : words.say('pressed.refused', { why: 'already_decided' });
}

async function showExactly(
  user: UserScope,
  channel: string,
  calls: Approval[],
  words: Words,
): Promise<string> {
  const place = calls[0]?.origin.replyTo;
  if (!place) return words.say('pressed.refused', { why: 'already_decided' });

  const writes = exactCalls(calls, words).map((message) => relay(user, channel, place, message));
  await untilUncontended(
    async () => (await user.records.commit([await whileFree(user, place.agent), ...writes])).ok || CONTENDED,
  );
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
