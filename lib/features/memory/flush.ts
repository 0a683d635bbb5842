import { z } from 'zod';
import { findAgent, isHeld } from '../../core/accounts/agents.ts';
import { catchUpHandoff } from '../../core/runs/handoff-requests.ts';
import { defineJob } from '../../core/runs/job.ts';
import type { SessionRef } from '../../core/runs/keys.ts';
import { ownedBy } from '../../core/workspace/owned-by.ts';
import { unlessUnwritable } from '../../core/workspace/revise.ts';
import { MINUTE } from '../../platform/clock.ts';
import { Fault } from '../../platform/fault.ts';
import { BOOKKEEPING } from '../../platform/record-policies.ts';
import {
  check,
  put,
  recordType,
  remove,
  type Stored,
  unchanged,
  type Write,
} from '../../platform/record-type.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import { Drawn, draw, type Flusher, fileExtras } from './draw.ts';
import { fileFacts } from './facts.ts';
import { writeStanding } from './handoff.ts';
import { switchesOf } from './switches.ts';

const IDLE_MS = 10 * MINUTE;

/** The waits between attempts. If the last attempt fails too, the user's own words are noted instead. */
const RETRY_DELAYS_MS = [5 * MINUTE, 30 * MINUTE];

export const FlushRecord = recordType(
  'flush',
  z.object({ agent: z.string(), session: z.string(), through: z.number(), failures: z.number() }),
  BOOKKEEPING,
);

/**
 * How far a session is flushed. The model's answer is stored before it is filed, so a crash cannot file two
 * wordings.
 */
export const FlushedRecord = recordType(
  'flushed',
  z.object({ through: z.number(), drawn: Drawn.nullable() }),
  {
    // An answer that has yet to be filed may hold the words, so the batch is drawn again.
    forget: {
      prefix: (agent) => flushedKey({ agent, session: '' }),
      clear: (flushed) => ({ ...flushed, drawn: null }),
    },
    restore: 'put-back',
    export: 'none',
    changes: 'none',
  },
);

export const flushKey = ({ agent, session }: SessionRef) => `${ownedBy(agent)}flush/${session}`;
export const flushedKey = ({ agent, session }: SessionRef) => `${ownedBy(agent)}flushed/${session}`;

export function flushWhenIdle(user: UserScope, { agent, session }: SessionRef, through: number): Write {
  return put(
    FlushRecord,
    flushKey({ agent, session }),
    { agent, session, through, failures: 0 },
    { dueAt: user.clock.now() + IDLE_MS },
  );
}

/** Marks messages as flushed without reading them, so that switching the flush on again does not reach back to them. */
export function skipFlush(ref: SessionRef, through: number): Write {
  return put(FlushedRecord, flushedKey(ref), { through, drawn: null });
}

export async function flushNow(user: UserScope, ref: SessionRef): Promise<Write[]> {
  const waiting = await user.records.get(FlushRecord, flushKey(ref));
  return waiting ? [put(FlushRecord, waiting.key, waiting.value, { dueAt: user.clock.now() })] : [];
}

export const flushJob = defineJob(FlushRecord, async (context, job) => {
  const { user, record } = context;
  const { session, through, failures } = job.value;
  const delay = RETRY_DELAYS_MS[failures];
  const outcome = switchesOf(record.value).flush
    ? await flush({ ...context, session }, through, delay === undefined)
    : 'done';
  if (outcome === 'more') return 'more';
  if (context.signal.aborted) return undefined;
  // The requests need no model, so they are written whatever became of the flush.
  await catchUpHandoff(context.workspace);

  const retry = { expect: unchanged(job), dueAt: user.clock.now() + (delay ?? 0) };
  await user.records.commit([
    outcome === 'done'
      ? remove(job.key, unchanged(job))
      : put(FlushRecord, job.key, { ...job.value, failures: failures + 1 }, retry),
  ]);
  return undefined;
});

/** Turns the next batch of a session's history into notes. As a `lastResort`, it does so even if the model fails. */
export async function flush(
  context: Flusher,
  through: number,
  lastResort: boolean,
): Promise<'done' | 'more' | 'failed'> {
  const { user, agent, session, workspace, settings } = context;
  const key = flushedKey(context);
  const [record, stored] = await Promise.all([findAgent(user, agent), user.records.get(FlushedRecord, key)]);
  const before = stored?.value ?? { through: 0, drawn: null };
  if (!record || (before.through >= through && !before.drawn)) return 'done';
  const drawn = before.drawn ?? (await draw(context, before.through, through, lastResort));
  if (!drawn) return 'failed';

  const save = (
    value: typeof before,
    previous: Pick<Stored<unknown>, 'version'> | undefined,
    more: Write[] = [],
  ) =>
    user.records.commit([
      put(FlushedRecord, key, value, { expect: unchanged(previous) }),
      check(record.key, unchanged(record)),
      ...more,
    ]);
  const saved = await save({ ...before, drawn }, stored);
  if (!saved.ok) return 'more';

  const assertFree = async () => {
    const now = (await findAgent(user, agent))?.value;
    if (!now || isHeld(now) || now.generation !== record.value.generation)
      throw new Fault('forgetting', 'A forget has begun.');
  };
  const switches = switchesOf(record.value);
  await fileFacts(workspace, settings, { ...drawn, session, typed: switches.typed, assertFree });
  await assertFree();
  const { standing } = drawn;
  if (switches.handoff && standing)
    await unlessUnwritable(workspace, () => writeStanding(workspace, standing));

  const filed = await save(
    { through: drawn.through, drawn: null },
    saved,
    await fileExtras(context, before.through, drawn),
  );
  return filed.ok && drawn.through >= through ? 'done' : 'more';
}
