import { openApprovals } from '../../core/questions/approvals.ts';
import { startRun } from '../../core/runs/background.ts';
import type { SessionRef } from '../../core/runs/keys.ts';
import { backgroundSession, idIn } from '../../core/runs/kinds.ts';
import { notes } from '../../core/runs/notes.ts';
import type { Outcome, RunError } from '../../core/runs/run.ts';
import type { Trust } from '../../core/workspace/labels.ts';
import { DAY } from '../../platform/clock.ts';
import { clipped } from '../../text/text.ts';
import { urlsIn } from '../../text/urls.ts';
import { type Card, MAX_RESULT_CHARS, type Wait } from './card.ts';
import { end, errorOf, submit } from './endings.ts';
import type { Ledger } from './ledger.ts';
import { withNews } from './waits.ts';

export const TASK_KIND = 'task';

/** The most runs that one card may have, counting review rounds and resumptions after a wait or an interruption. */
const MAX_RUNS = 25;

/** Work that was cut off longer ago than this would be resumed on stale instructions. */
const MAX_RESUME_AGE_MS = 7 * DAY;
const MAX_FILES = 50;

const sessionOf = ({ id }: Card) => backgroundSession({ name: TASK_KIND }, id);

/** The card that a session works on, if it is a sub-agent's. */
export function cardIdOf({ session }: SessionRef): string | undefined {
  return idIn(session, { name: TASK_KIND });
}

export async function startWork(ledger: Ledger, card: Card): Promise<void> {
  const { user } = ledger;
  const { assignee: agent, origin, trust, title, goal, criteria, news } = card;
  if (!agent) return;
  if (card.runs >= MAX_RUNS) {
    const error = await errorOf(ledger, 'too_many_runs', { runs: MAX_RUNS });
    return void (await end(ledger, card, { status: 'failed', by: 'system', error, report: true }));
  }

  const text = [
    goal.startsWith(title.replace(/…$/, '')) ? goal : `${title}\n${goal}`.trim(),
    criteria.length > 0 &&
      `A reviewer will judge your result by these criteria:\n${criteria.map((one) => `- ${one}`).join('\n')}`,
    news.length > 0 && notes.news,
    ...news,
  ]
    .filter(Boolean)
    .join('\n\n');
  const position = card.runs + 1;
  const agents = [...new Set([...origin.agents, agent])];
  const { runId, writes } = startRun(user, {
    agent,
    session: sessionOf(card),
    position,
    text,
    trust,
    origin: { ...origin, agents },
  });

  const now = user.clock.now();
  const work = { runId, startedAt: now, workedMs: 0, countedAt: now, claim: null, filed: false };
  ledger.also(...writes);
  ledger.change(card, { status: 'running', work, runs: position, news: [] }, 'system');
}

export interface Finished {
  outcome: Outcome;
  /** The run's reply, which is empty if the run was silent. */
  reply: string;
  trust: Trust;
  /** True if the owner has already been sent the reply. */
  told?: boolean;
}

/** Brings a card up to date with the run that worked on it, whatever the model did or left undone. */
export async function workEnded(
  ledger: Ledger,
  running: Card,
  { outcome, reply, trust, told }: Finished,
): Promise<void> {
  const { work } = running;
  if (!work) return;
  const by = `run:${work.runId}`;
  const card = ledger.change(running, { work: null }, by, trust);
  if (outcome.status === 'cancelled')
    return void (await end(ledger, card, { status: 'cancelled', by: 'user' }));
  if (outcome.status === 'failed')
    return resumeOrFail(ledger, card, work.startedAt, { error: outcome.error, by, written: trust });

  const blockedBy = [...card.blockedBy, ...(work.claim === 'failed' ? [] : await ownWaits(ledger, card))];
  if (blockedBy.length > 0) return void ledger.change(card, { status: 'blocked', blockedBy }, by);
  if (card.news.length > 0 && work.claim !== 'failed')
    return void ledger.change(card, { status: 'ready' }, by);

  // A sub-agent that has filed its result may well close with only "Done".
  const filed = work.filed && card.result && card.result.length >= reply.length ? card.result : undefined;
  const result = filed ?? (clipped(reply, MAX_RESULT_CHARS) || null);
  const done = ledger.change(
    card,
    { result, links: urlsIn(reply).slice(0, MAX_FILES), told: told === true && result === reply },
    by,
    trust,
  );
  if (work.claim === 'failed')
    await end(ledger, done, { status: 'failed', by, error: await errorOf(ledger, 'gave_up'), report: true });
  else if (card.criteria.length > 0) submit(ledger, done, by);
  else await end(ledger, done, { status: 'succeeded', by, report: true });
}

async function resumeOrFail(
  ledger: Ledger,
  card: Card,
  startedAt: number,
  how: { error: RunError; by: string; written: Trust },
): Promise<void> {
  const cutOff = ['run_expired', 'interrupted'].includes(how.error.code);
  if (!cutOff || ledger.user.clock.now() - startedAt > MAX_RESUME_AGE_MS)
    return void (await end(ledger, card, { ...how, status: 'failed', report: true }));
  const news = withNews(
    card,
    'Your last run was cut off. See what it had done before you go on, and repeat nothing.',
  );
  ledger.change(card, { news, status: card.status === 'running' ? 'ready' : card.status }, 'system');
}

/** A sub-agent has not finished while its own children are at work, or while one of its calls awaits approval. */
async function ownWaits({ user, agent, open }: Ledger, card: Card): Promise<Wait[]> {
  const held = (await openApprovals(user, agent)).filter(
    ({ value }) => value.place.session === sessionOf(card),
  );
  return [
    ...open.filter(({ parent }) => parent === card.id).map(({ id }): Wait => ({ kind: 'child', id })),
    ...held.map(({ value: { id } }): Wait => ({ kind: 'approval', id })),
  ];
}

export function withFiles({ files }: Card, changed: string[]): string[] {
  return [...new Set([...files, ...changed])].slice(-MAX_FILES);
}
