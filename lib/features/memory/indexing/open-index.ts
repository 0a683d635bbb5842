import { rm } from 'node:fs/promises';
import { MINUTE } from '../../../platform/clock.ts';
import { diskFull, Fault, isOutOfSpace } from '../../../platform/fault.ts';
import type { IndexFolder } from '../../../platform/index-folder.ts';
import { errorFields } from '../../../platform/log.ts';
import { oneAtATime } from '../../../platform/one-at-a-time.ts';
import { ports, type UserScope } from '../../../platform/user-scope.ts';
import type { IndexView } from './index-state.ts';
import { MemoryIndex } from './memory-index.ts';

/** How many agents' indexes a process keeps open, and on AWS, keeps a copy of. */
const MAX_OPEN = 16;

/**
 * While its agent is in use, an index with fewer lines than this counts as a fraction of one towards MAX_OPEN,
 * but never as less than LEAST_SHARE.
 */
const LINES_PER_FULL_SHARE = 8000;
const LEAST_SHARE = 1 / 16;

/**
 * An agent counts as in use for this long after its index was last used. An open index's caches grow with each
 * change, so few indexes are kept open for longer.
 */
const IN_USE_MS = 5 * MINUTE;

interface Slot {
  folder: IndexFolder;
  inTurn: ReturnType<typeof oneAtATime>;
  users: number;
  usedAt: number;
  lines: number;
  open?: { index: MemoryIndex; identity: string };
}

/** The slots are keyed by the folder's path, which includes the user. The least recently used comes first. */
const slots = new Map<string, Slot>();

export interface Opened {
  index: MemoryIndex;
  folder: IndexFolder;
  /** True if the index was damaged or lost, and has been started again from empty. */
  repaired: boolean;
  /** Says that this copy is the revision that has just been published. */
  publishedAs(revision: string): void;
}

/**
 * Runs a task on an agent's index, one at a time. The index is only derived data: if LanceDB fails, it is
 * thrown away and the task is tried once more on an empty one.
 */
export function withIndex<T>(
  user: UserScope,
  view: IndexView,
  task: (opened: Opened) => Promise<T>,
): Promise<T> {
  const identityOf = (revision = '') => JSON.stringify([view.agent.generation, view.embedder?.id, revision]);
  return withSlot(user, view.agent.id, async (slot) => {
    const run = async (repaired: boolean) => {
      const identity = identityOf(view.state?.value.revision);
      if (slot.open?.identity !== identity) {
        close(slot);
        if (!repaired && !(await slot.folder.fetch(view.state?.value.files ?? [])))
          throw new Error('An index file is missing.');
        slot.open = { index: await MemoryIndex.open(slot.folder.path, view.embedder?.id), identity };
      }
      const { open, folder } = slot;
      const publishedAs = (revision: string) => {
        open.identity = identityOf(revision);
      };
      return task({ index: open.index, folder, repaired, publishedAs });
    };

    // A full disk does not mean that the index is damaged. The stored index stays, as it would after a crash.
    const attempt = (repaired: boolean) =>
      run(repaired).catch((error: unknown) => {
        if (!isOutOfSpace(error)) throw error;
        close(slot);
        throw diskFull(error);
      });

    try {
      return await attempt(false);
    } catch (error) {
      if (error instanceof Fault) throw error;
      user.log('warn', 'index.damaged', { agent: view.agent.id, ...errorFields(error) });
      await discard(slot);
      return attempt(true);
    }
  });
}

/** Erases an agent's index: both the stored files and this process's open copy. */
export function eraseIndex(user: UserScope, agent: string): Promise<void> {
  return withSlot(user, agent, async (slot) => {
    await discard(slot);
    await slot.folder.prune([]);
  });
}

async function withSlot<T>(user: UserScope, agent: string, task: (slot: Slot) => Promise<T>): Promise<T> {
  const folder = ports.indexFolder(user, `agents/${agent}/index/`);
  const slot = slots.get(folder.path) ?? { folder, inTurn: oneAtATime(), users: 0, usedAt: 0, lines: 0 };
  slots.delete(folder.path);
  slots.set(folder.path, slot);
  slot.users++;
  try {
    return await slot.inTurn(() => task(slot));
  } finally {
    slot.users--;
    slot.usedAt = user.clock.now();
    slot.lines = slot.open?.index.lineCount ?? 0;
    await evict(slot.usedAt);
  }
}

function shareOf({ lines, users, usedAt }: Slot, now: number): number {
  if (users === 0 && Math.abs(now - usedAt) > IN_USE_MS) return 1;
  return Math.min(1, Math.max(LEAST_SHARE, lines / LINES_PER_FULL_SHARE));
}

async function evict(now: number): Promise<void> {
  for (;;) {
    const all = [...slots.values()];
    const isOver = all.reduce((sum, slot) => sum + shareOf(slot, now), 0) > MAX_OPEN;
    const oldest = isOver && all.find(({ users }) => users === 0);
    if (!oldest) return;
    oldest.users++;
    await oldest.inTurn(async () => {
      close(oldest);
      await oldest.folder.release();
    });
    if (--oldest.users === 0) slots.delete(oldest.folder.path);
  }
}

function close(slot: Slot): void {
  slot.open?.index.close();
  slot.open = undefined;
}

async function discard(slot: Slot): Promise<void> {
  close(slot);
  await rm(slot.folder.path, { recursive: true, force: true });
}
