import { setImmediate } from 'node:timers/promises';
import pMap from 'p-map';
import { MINUTE } from './clock.ts';
import { type Setback, watchClock } from './clock-watch.ts';
import { isOutage } from './fault.ts';
import { errorFields } from './log.ts';
import type { Platform, Timer } from './platform.ts';
import { Envelope, type RecordType, type Stored } from './record-type.ts';
import type { Row, RowKey } from './table.ts';
import { partitionOf, scopeOfPartition, type UserScope } from './user-scope.ts';

/** How long a claim hides a due row. If its handler dies, the row falls due again after this. */
const CLAIM_MS = MINUTE;
const CONCURRENCY = 32;

/** Locally the same process serves the chats, and handling more rows at once would only make them wait. */
const LOCAL_CONCURRENCY = 2;

export interface DueHandler {
  type: string;
  /**
   * If true, the handler also runs when an exclusive platform starts or the clock is set back, however far
   * off the row's time is.
   */
  onRestart: boolean;
  /** Whether the handler takes a row of its type. One that it does not is left as it is, unclaimed. */
  takes?(user: UserScope, row: Row): Promise<boolean>;
  handle(user: UserScope, row: Row): Promise<void>;
  /** Reschedules a row after the clock was set back. Without this, the row keeps the length of its wait. */
  onSetback?(user: UserScope, row: Row, setback: Setback): Promise<void>;
}

interface DueOptions<T> {
  onRestart?: boolean;
  takes?(value: T): boolean;
  onSetback?(user: UserScope, record: Stored<T>, setback: Setback): Promise<void>;
}

/** The handler may run more than once for a row. The row keeps falling due until a commit removes it. */
export function whenDue<T>(
  type: RecordType<T>,
  handle: (user: UserScope, record: Stored<T>) => Promise<void>,
  { onRestart = false, takes, onSetback }: DueOptions<T> = {},
): DueHandler {
  return {
    type: type.name,
    onRestart,
    takes: takes && (async (user, row) => takes((await user.records.decode(type, row)).value)),
    handle: async (user, row) => handle(user, await user.records.decode(type, row)),
    onSetback:
      onSetback &&
      (async (user, row, setback) => onSetback(user, await user.records.decode(type, row), setback)),
  };
}

/**
 * Claims each due row and runs its handler. Returns how many it claimed. With `only`, rows that none of these
 * handlers takes are left as they are.
 */
export async function sweep(
  platform: Platform,
  handlers: DueHandler[],
  { only = false } = {},
): Promise<number> {
  const now = platform.clock.now();
  if (!only) await checkClock(platform, handlers, now);
  return forEachDue(platform, now, async (partition, row) => {
    if (row.dueAt === undefined || row.dueAt > now) return false;
    if (only && !(await isTaken(platform, handlers, partition, row))) return false;

    const claimed = { ...row, version: platform.newId(), dueAt: now + CLAIM_MS };
    const expect = { version: row.version };
    const { ok } = await platform.table.transact(partition, [{ kind: 'put', row: claimed, expect }]);
    if (ok) await dispatch(platform, handlers, partition, claimed);
    return ok;
  });
}

/** Handles a timer that has fired. Its record's handler decides whether anything is due. `only` is as for `sweep`. */
export async function answerTimer(
  platform: Platform,
  handlers: DueHandler[],
  { user, key }: Timer,
  { only = false } = {},
): Promise<void> {
  const row = await platform.table.get(partitionOf(user), key);
  if (!row || (only && !(await isTaken(platform, handlers, partitionOf(user), row)))) return;
  await dispatch(platform, handlers, partitionOf(user), row);
}

/** Picks up the work of the process that last held an exclusive platform. */
export async function sweepAfterRestart(platform: Platform, handlers: DueHandler[]): Promise<number> {
  await checkClock(platform, handlers, platform.clock.now());
  return forEachDue(platform, Number.MAX_SAFE_INTEGER, async (partition, row) => {
    if (!handlerOf(handlers, row)?.onRestart) return false;
    await dispatch(platform, handlers, partition, row);
    return true;
  });
}

/** If the clock check fails, the next sweep tries again. Due rows need not wait for that. */
async function checkClock(platform: Platform, handlers: DueHandler[], now: number): Promise<void> {
  await watchClock(platform, now, (setback) => retimeAll(platform, handlers, setback)).catch(
    (error: unknown) => platform.log('warn', 'clock.unchecked', errorFields(error)),
  );
}

/** Whatever was claimed, put off or armed under a fast clock is due after what that clock showed. */
function retimeAll(platform: Platform, handlers: DueHandler[], setback: Setback): Promise<number> {
  return forEachDue(platform, Number.MAX_SAFE_INTEGER, async (partition, row) => {
    if (row.dueAt === undefined || row.dueAt < setback.from) return false;

    const [handler, user] = [handlerOf(handlers, row), scopeOfPartition(platform, partition)];
    if (handler?.onSetback) {
      await handler.onSetback(user, row, setback).catch((error: unknown) => {
        if (isOutage(error)) throw error;
        user.log('error', 'sweep.row_failed', { key: row.key, ...errorFields(error) });
      });
      return true;
    }

    const dueAt = setback.now + (handler?.onRestart ? 0 : row.dueAt - setback.from);
    const moved = { ...row, version: platform.newId(), dueAt };
    return (
      await platform.table.transact(partition, [
        { kind: 'put', row: moved, expect: { version: row.version } },
      ])
    ).ok;
  });
}

/** One row's failure holds up no other. The failed row falls due again when its claim runs out. */
async function dispatch(
  platform: Platform,
  handlers: DueHandler[],
  partition: string,
  row: Row,
): Promise<void> {
  const user = scopeOfPartition(platform, partition);
  try {
    const handler = handlerOf(handlers, row);
    if (!handler) throw new Error('Nothing handles this kind of due row.');
    await handler.handle(user, row);
  } catch (error) {
    user.log('error', 'sweep.row_failed', { key: row.key, ...errorFields(error) });
  }
}

/** A row that cannot be read is taken, so that its failure is logged as any other's is. */
async function isTaken(
  platform: Platform,
  handlers: DueHandler[],
  partition: string,
  row: Row,
): Promise<boolean> {
  const handler = handlerOf(handlers, row);
  if (!handler?.takes) return handler !== undefined;
  return handler.takes(scopeOfPartition(platform, partition), row).catch(() => true);
}

function handlerOf(handlers: DueHandler[], row: Row): DueHandler | undefined {
  const { type } = Envelope.parse(JSON.parse(row.data));
  return handlers.find((handler) => handler.type === type);
}

async function forEachDue(
  platform: Platform,
  until: number,
  visit: (partition: string, row: Row) => Promise<boolean>,
): Promise<number> {
  const read = async ({ partition, key }: RowKey) => {
    // SQLite answers at once, so without this a long sweep would never let a request in.
    await setImmediate();
    const row = await platform.table.get(partition, key);
    return row !== undefined && visit(partition, row);
  };

  const visited = await pMap(platform.table.due(until), read, {
    concurrency: platform.exclusive ? LOCAL_CONCURRENCY : CONCURRENCY,
    stopOnError: false,
  });
  return visited.filter(Boolean).length;
}

/** This long after work fell due, the sweep should have made up for any lost ring or timer. */
export const OVERDUE_MS = 10 * MINUTE;
