import { z } from 'zod';
import { DAY, HOUR } from '../../platform/clock.ts';
import { byPriority, type Card } from './card.ts';

export const RED_MS = DAY;
const YELLOW_MS = 3 * DAY;

/**
 * How long a card may stay unchanged in a status before it counts as stalled. A ready card never does: with no
 * assignee, it is only an entry on a list.
 */
const STALLED_MS = { running: DAY, reviewing: 2 * HOUR, blocked: 7 * DAY };

export const Finding = z.object({
  taskId: z.string(),
  kind: z.enum(['overdue', 'due_soon', 'stalled', 'blocker_failed']),
  level: z.enum(['red', 'yellow']),
});
export type Finding = z.infer<typeof Finding>;

export function findingsOf(card: Card, now: number): Finding[] {
  const { id: taskId, status, dueAt, updatedAt, blockedBy, endedAt } = card;
  if (endedAt !== null) return [];
  const findings: Finding[] = [];
  if (dueAt !== null && dueAt - now <= YELLOW_MS)
    findings.push({
      taskId,
      kind: dueAt <= now ? 'overdue' : 'due_soon',
      level: dueAt - now <= RED_MS ? 'red' : 'yellow',
    });
  if (blockedBy.some((wait) => wait.kind === 'task' && wait.state !== 'waiting'))
    findings.push({ taskId, kind: 'blocker_failed', level: 'red' });
  else if (status === 'running' || status === 'reviewing' || status === 'blocked') {
    if (now - updatedAt >= STALLED_MS[status]) findings.push({ taskId, kind: 'stalled', level: 'yellow' });
  }
  return findings;
}

/**
 * Sorts red cards first, then yellow ones, then those under way or of high priority. Within each group the order
 * is by priority, then by deadline, then by latest change.
 */
export function byUrgency(cards: Card[], now: number): Card[] {
  const tierOf = (card: Card) => {
    const levels = findingsOf(card, now).map(({ level }) => level);
    return levels.includes('red')
      ? 0
      : levels.length > 0
        ? 1
        : card.priority === 'high' || card.status !== 'ready'
          ? 2
          : 3;
  };
  // Of two deadlines, the nearer to now matters more: a task that is months overdue has stopped being news.
  const distance = ({ dueAt }: Card) => (dueAt === null ? Number.MAX_SAFE_INTEGER : Math.abs(dueAt - now));
  const ranked = cards.map((card) => ({ card, tier: tierOf(card) }));
  ranked.sort(
    ({ card: a, tier }, { card: b, tier: other }) =>
      tier - other ||
      byPriority(a, b) ||
      distance(a) - distance(b) ||
      b.updatedAt - a.updatedAt ||
      b.number - a.number,
  );
  return ranked.map(({ card }) => card);
}
