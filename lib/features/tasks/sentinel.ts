import { whileFree } from '../../core/accounts/agents.ts';
import { putChanged } from '../../core/runs/changes.ts';
import { defineJob, type JobContext } from '../../core/runs/job.ts';
import { unlessUnwritable } from '../../core/workspace/revise.ts';
import { DAY, HOUR, SECOND } from '../../platform/clock.ts';
import { put, remove, unchanged } from '../../platform/record-type.ts';
import { isEditable } from '../../platform/user-scope.ts';
import { formatLine, oneLine, sessionSource } from '../../text/note-lines.ts';
import { switchesOf, writeHandoffSection } from '../memory/index.ts';
import { advance } from './advance.ts';
import { type Card, sourceOf } from './card.ts';
import { byUrgency, findingsOf, RED_MS } from './findings.ts';
import { checkHealth } from './health.ts';
import { labelOf } from './labels.ts';
import { Ledger } from './ledger.ts';
import { liftBlocks, WATCH_WORK_MS, watchWork, withdrawApprovals } from './patrol.ts';
import { askAgain, askAgainAt } from './questions.ts';
import { type Report, ReportRecord, readReport, reportKey, SentinelRecord } from './sentinel-report.ts';

const EVERY_MS = 2 * HOUR;
const MAX_FINDINGS = 100;
const MAX_FREED = 20;

/** How many of a transaction's 100 writes the ledger's draft may use. One card's follow-up can run some way past it. */
const MAX_DRAFT_WRITES = 70;

/**
 * Runs the task sentinel and the environment sentinel. They call no model, and they stop
 * when there is nothing to watch.
 */
export const sentinelJob = defineJob(
  SentinelRecord,
  async (context, job) => {
    const { user, agent } = context;
    const [ledger, last] = await Promise.all([Ledger.read(user, agent), readReport(user, agent)]);
    await watchWork(ledger, MAX_DRAFT_WRITES);
    const freed = await liftBlocks(ledger, MAX_DRAFT_WRITES);
    const finished = await advance(ledger, MAX_DRAFT_WRITES);
    await withdrawApprovals(ledger, MAX_DRAFT_WRITES);
    await askAgain(ledger, MAX_DRAFT_WRITES);

    const now = user.clock.now();
    const report: Report = {
      ...findingsIn(ledger, now),
      freed: [...freed.map((taskId) => ({ taskId, at: now })), ...(last?.freed ?? [])].slice(0, MAX_FREED),
      checks: await checkHealth(context, last?.checks ?? []),
    };
    const writes = [
      await whileFree(user, agent),
      ...ledger.writes(),
      put(ReportRecord, reportKey(agent), report),
    ];
    if (redsOf(report) !== redsOf(last)) writes.push(putChanged(user, agent));
    if (!(await user.records.commit(writes)).ok || !finished) return 'more';

    if (switchesOf(context.record.value).handoff) await updateHandoff(context, ledger);
    const dueAt = nextRound(ledger, report, now);
    const expect = unchanged(job);
    // If this commit fails, the sentinel has been called again in the meantime, and will run again.
    await user.records.commit([
      dueAt === undefined
        ? remove(job.key, expect)
        : put(SentinelRecord, job.key, job.value, { expect, dueAt }),
    ]);
    return undefined;
  },
  { onRestart: true },
);

function redsOf(report: Report | undefined): string {
  return JSON.stringify(report?.findings.filter(({ level }) => level === 'red') ?? []);
}

function findingsIn({ open }: Ledger, now: number): Omit<Report, 'freed' | 'checks'> {
  const findings = byUrgency(open, now).flatMap((card) => findingsOf(card, now));
  const red = findings.filter(({ level }) => level === 'red').length;
  return {
    checkedAt: now,
    open: open.length,
    red,
    yellow: findings.length - red,
    findings: findings.slice(0, MAX_FINDINGS),
  };
}

function nextRound({ open, user }: Ledger, { checks }: Report, now: number): number | undefined {
  // A fault that has stood for a day, with nothing depending on it, is not worth the cost of watching.
  if (open.length === 0 && !checks.some(({ since }) => since !== null && now - since < DAY)) return undefined;
  const waits = open.flatMap(({ work, timeLimitMs, blockedBy, dueAt }) => [
    ...(dueAt === null ? [] : [dueAt - RED_MS - now, dueAt - now].filter((ms) => ms > 0)),
    ...(work ? [Math.min(WATCH_WORK_MS, timeLimitMs - work.workedMs)] : []),
    // Nothing tells us of a file that a person saves into the folder, so it is looked for, less and less often.
    ...blockedBy.flatMap((wait) => (wait.kind === 'file' && isEditable(user) ? (now - wait.since) / 10 : [])),
  ]);
  const questions = open.flatMap((card) => askAgainAt(card) ?? []).map((at) => at - now);
  return now + Math.ceil(Math.max(5 * SECOND, Math.min(EVERY_MS, ...waits, ...questions)));
}

async function updateHandoff({ user, agent, workspace }: JobContext, ledger: Ledger): Promise<void> {
  const line = (card: Card) => {
    const session = sourceOf(card);
    const text = `${card.status}: ${labelOf(card, 'title') === 'trusted' ? oneLine(card.title, 100) : card.id}`;
    return formatLine({ text, sources: session ? [sessionSource(session)] : [] });
  };
  const cards = [...byUrgency(ledger.open, user.clock.now()).slice(0, 5), ...ledger.recent.slice(0, 3)];
  await unlessUnwritable(workspace, () =>
    writeHandoffSection(workspace, 'Tasks', cards.map(line), () => whileFree(user, agent)),
  );
}
