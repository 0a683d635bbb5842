import { postNotice } from '../../core/outbox/outbox.ts';
import type { ToolContext } from '../../core/runs/tool.ts';
import type { Fault } from '../../platform/fault.ts';
import { put, unchanged } from '../../platform/record-type.ts';
import type { Words } from '../../text/words.ts';
import { type Connector, ConnectorRecord, connectorsOf } from './connector.ts';
import { SignInNeeded } from './failure.ts';

export type Health = Pick<Connector, 'problem' | 'needsSignIn'>;

export function healthAfter(failure: Fault | undefined): Health {
  return { problem: failure?.message ?? null, needsSignIn: failure instanceof SignInNeeded || undefined };
}

/** What the owner can do about a connector's problem. */
export function adviceOn({ id, auth, problem, needsSignIn }: Connector, words: Words): string | null {
  return problem && words.say('connector.problem', { name: id, needs: needsSignIn ? auth : 'nothing' });
}

/**
 * Notes that a call was refused for want of a sign-in, or that one has worked again. The owner is told once, since
 * a background run may keep quiet about it. This is committed apart from the call's result, so that a condition which
 * fails here never has the call made again.
 */
export async function noteSignIn(
  { user, origin, kind, runId, words }: ToolContext,
  known: Connector,
  refusal: SignInNeeded | undefined,
): Promise<void> {
  const health = healthAfter(refusal);
  if (known.needsSignIn === health.needsSignIn) return;
  const stored = await user.records.get(ConnectorRecord, connectorsOf(known.agent) + known.id);
  if (stored?.value.createdAt !== known.createdAt || stored.value.needsSignIn === health.needsSignIn) return;

  const draft = { ...origin.replyTo, runId, trust: 'trusted' as const, wanted: !kind.background };
  const notice = words.notice('connector_sign_in', { name: known.id, auth: known.auth });
  await user.records.commit([
    put(ConnectorRecord, stored.key, { ...stored.value, ...health }, { expect: unchanged(stored) }),
    ...(refusal ? [postNotice(user, draft, notice)] : []),
  ]);
}
