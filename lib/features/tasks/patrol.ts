import { findAgent } from '../../core/accounts/agents.ts';
import { close, openApprovals } from '../../core/questions/approvals.ts';
import { keys } from '../../core/runs/keys.ts';
import { hasEnded, outcomeOf, RunRecord } from '../../core/runs/run.ts';
import { MINUTE } from '../../platform/clock.ts';
import type { Card, Wait } from './card.ts';
import { end, errorOf } from './endings.ts';
import type { Ledger } from './ledger.ts';
import { findFile, lift } from './waits.ts';
import { cardIdOf, workEnded } from './work.ts';

export const WATCH_WORK_MS = 5 * MINUTE;

/** A longer gap between two rounds means that the server was down, and the sub-agent with it. */
const MAX_COUNTED_MS = WATCH_WORK_MS + 2 * MINUTE;

/** Deals with the sub-agents that are out of time, or whose run ended without updating their card. */
export async function watchWork(ledger: Ledger, room: number): Promise<void> {
  const { user } = ledger;
  for (const { id } of ledger.open.filter(({ work }) => work)) {
    const card = ledger.peek(id);
    if (!card?.work || !card.assignee || ledger.size >= room) continue;
    const [run, agent] = await Promise.all([
      user.records.get(RunRecord, keys.run(card.work.runId)),
      findAgent(user, card.assignee),
    ]);
    if (!run || !agent) {
      const outcome = { status: 'failed' as const, error: await errorOf(ledger, 'lost') };
      await workEnded(ledger, card, { outcome, reply: '', trust: 'trusted' });
    } else if (hasEnded(run.value))
      await workEnded(ledger, card, {
        outcome: outcomeOf(run.value),
        reply: run.value.reply ?? '',
        trust: run.value.trust,
      });
    else await countTime(ledger, card, card.work);
  }
}

async function countTime(ledger: Ledger, card: Card, work: NonNullable<Card['work']>): Promise<void> {
  const now = ledger.user.clock.now();
  const workedMs = work.workedMs + Math.min(now - work.countedAt, MAX_COUNTED_MS);
  if (workedMs >= card.timeLimitMs) {
    const error = await errorOf(ledger, 'timed_out', { minutes: card.timeLimitMs / MINUTE });
    await end(ledger, card, { status: 'failed', by: 'system', error, report: true });
  } else if (now - work.countedAt >= MINUTE)
    ledger.change(card, { work: { ...work, workedMs, countedAt: now } }, 'system');
}

/** Expires the approvals of tasks that have ended, because their held calls will never be made. */
export async function withdrawApprovals(ledger: Ledger, room: number): Promise<void> {
  for (const open of await openApprovals(ledger.user, ledger.agent)) {
    const id = cardIdOf(open.value.place);
    if (id && !ledger.open.some((card) => card.id === id) && ledger.size < room)
      ledger.also(...close(open, { status: 'expired' }));
  }
}

/** Frees the cards whose file has come or whose approval is decided. Returns their ids. */
export async function liftBlocks(ledger: Ledger, room: number): Promise<string[]> {
  const freed: string[] = [];
  for (const card of ledger.open) {
    if (ledger.size >= room) break;
    const lifted: [Wait, string][] = [];
    for (const wait of card.blockedBy) {
      const news = await newsOf(ledger, card, wait);
      if (news) lifted.push([wait, news]);
    }
    if (lifted.length === 0) continue;
    lift(
      ledger,
      card,
      lifted.map(([wait]) => wait),
      [...new Set(lifted.map(([, news]) => news))],
      'system',
    );
    freed.push(card.id);
  }
  return freed;
}

async function newsOf(ledger: Ledger, card: Card, wait: Wait): Promise<string | undefined> {
  if (wait.kind === 'file') {
    const path = await findFile(ledger, card, wait.path);
    return path && `The file that it waited for is there: ${path}`;
  }
  if (wait.kind !== 'approval') return undefined;
  const approval = (await openApprovals(ledger.user, ledger.agent)).find(({ value }) => value.id === wait.id);
  if (!approval) return 'The user did not answer about the call that was held, so it was not made.';
  return approval.value.status === 'pending'
    ? undefined
    : 'The user has answered about the call that was held.';
}
