import { put, type Write } from '../../platform/record-type.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import { type Message, toParts } from '../messages/message.ts';
import type { Trust } from '../workspace/labels.ts';
import { UNSTARTED } from './accept.ts';
import { HistoryRecord } from './history.ts';
import { keys, type SessionRef } from './keys.ts';
import { backgroundSession, type RunKind, WAKE } from './kinds.ts';
import { putMail } from './mailbox.ts';
import { historyExpiryIn, type RunOrigin } from './origin.ts';
import { inHistory, type Run, RunRecord } from './run.ts';
import { SessionRecord } from './sessions.ts';

export interface BackgroundRun extends SessionRef {
  /** The position rises with each run of the session. Whoever owns the session keeps the count. */
  position: number;
  text: string;
  trust: Trust;
  origin: RunOrigin;
}

export interface Started extends SessionRef {
  runId: string;
  writes: Write[];
}

/** The run starts when its writes are committed. Making them reads nothing, so they can join any transaction. */
export function startRun(
  user: UserScope,
  { origin, ...run }: BackgroundRun,
  runId = `run_${user.newId()}`,
): Started {
  const { agent, session, position, text, trust } = run;
  const createdAt = user.clock.now();
  const message: Message = { id: runId, author: 'user', parts: toParts(text), trust };
  const queued: Run = { ...UNSTARTED, id: runId, agent, session, position, message, trust, createdAt };
  const expiry = { expiresAt: historyExpiryIn(run, user) };
  const writes = [
    put(RunRecord, keys.run(runId), queued),
    put(SessionRecord, keys.session(run), { id: session, position, createdAt, updatedAt: createdAt }, expiry),
    put(HistoryRecord, keys.message(run, position, 'user'), inHistory(queued), expiry),
    putMail(user, {
      kind: 'message',
      agent,
      session,
      position,
      runId,
      steers: false,
      cancelRequested: false,
      origin,
    }),
  ];
  return { agent, session, runId, writes };
}

export interface Waking {
  agent: string;
  text: string;
  trust: Trust;
  replyTo: SessionRef;
  /** The agents that the run works for, if they are more than its own. */
  agents?: string[];
  /** Without a budget group, the run has a spending cap of its own. */
  budgetGroup?: string;
  schedule?: string;
  occurrence?: number;
  sends?: RunOrigin['sends'];
  followUps?: RunOrigin['followUps'];
  model?: RunOrigin['model'];
  /** With `reply`, the run's final reply is its message to the owner. */
  deliver?: 'reply';
}

/** Starts one run in a session of its own. */
export function wakeAgent(
  user: UserScope,
  { agent, text, trust, agents = [agent], budgetGroup = user.newId(), deliver, ...inherited }: Waking,
  kind: Pick<RunKind, 'name'> = WAKE,
  id = user.newId(),
): Started {
  const session = backgroundSession(kind, id);
  const origin = { ...inherited, agents, budgetGroup, replyFrom: deliver && session };
  return startRun(user, { agent, session, position: 1, text, trust, origin });
}
