import { findAgent } from '../../accounts/agents.ts';
import { readProfile } from '../../accounts/profile.ts';
import { put, type Stored, unchanged, type Write } from '../../platform/record-type.ts';
import { leastTrusted } from '../../workspace/labels.ts';
import { type FittedFile, fitToBudget } from '../../workspace/prompt-budget.ts';
import { readPromptFiles } from '../../workspace/prompt-files.ts';
import { epochIsOver, pastBefore } from '../epochs.ts';
import { noticeEvent, putEvents } from '../events.ts';
import { newTurn, type Turn } from '../head.ts';
import { gather } from '../hooks.ts';
import type { Entry } from '../journal.ts';
import type { MessageMail } from '../mailbox.ts';
import { notes } from '../notes.ts';
import { fileNews, renderOpening } from '../prompt.ts';
import { type Notice, type Run, RunRecord, requireRun } from '../run.ts';
import { runContext, type Work } from '../work.ts';

/** Starts a turn on the oldest message. Nothing is saved if the run was cancelled meanwhile. */
export async function begin(work: Work, mail: MessageMail): Promise<void> {
  const { lease, toolDefinitions } = work;
  const now = lease.user.clock.now();
  const opensEpoch = epochIsOver(lease.head.epoch, lease.journal, toolDefinitions, now);
  const admitted = await admit(work, mail, { opensEpoch, steering: false });
  if (!admitted) return;
  const { run, entries, notices, writes } = admitted;
  await lease.save({
    entries,
    turn: newTurn({ id: mail.runId, position: mail.position }, now, notices),
    events: [{ type: 'started' }, ...admitted.events, ...notices.map(noticeEvent)],
    writes: [markRunning(run, now, null), ...writes],
  });
}

/** Lets a message into the turn under way, between two of its steps. */
export async function steer(work: Work, turn: Turn, mail: MessageMail): Promise<void> {
  const now = work.lease.user.clock.now();
  const admitted = await admit(work, mail, { opensEpoch: false, steering: true });
  if (!admitted) return;
  const { run, entries, writes } = admitted;
  const leader = turn.runs[0].id;
  const notices = admitted.notices.filter(
    ({ message }) => !turn.notices.some((known) => known.message === message),
  );
  await work.lease.save({
    entries,
    turn: {
      ...turn,
      runs: [...turn.runs, { id: mail.runId, position: mail.position }],
      notices: [...turn.notices, ...notices],
    },
    events: [...admitted.events, ...notices.map(noticeEvent)],
    writes: [
      markRunning(run, now, leader),
      putEvents(mail.runId, 0, [{ type: 'joined', runId: leader }], now),
      ...writes,
    ],
  });
}

/** Puts a message together with all that travels with it. */
async function admit(
  work: Work,
  { runId, position }: MessageMail,
  { opensEpoch, steering }: { opensEpoch: boolean; steering: boolean },
) {
  const context = runContext(work, runId);
  const { user, workspace, journal, settings } = context;
  const [run, { timezone }, promptFiles, before, agent] = await Promise.all([
    requireRun(user, runId),
    readProfile(user),
    readPromptFiles(workspace),
    opensEpoch ? pastBefore(work.lease, position) : undefined,
    findAgent(user, context.agent),
  ]);
  if (run.value.status !== 'queued') return undefined;

  const { text } = run.value;
  const conversation = work.lease.head.epoch?.conversation;
  const wake = {
    ...context,
    text,
    timezone,
    promptFiles,
    opensEpoch,
    conversation,
    position,
    past: before?.past,
    bare: before?.restarted !== undefined,
    agentRecord: agent?.value,
  };
  const added = await gather(user, work.features, (feature) => feature.onWake?.(wake));
  const files = fitToBudget(
    added.changedPromptFiles ? await readPromptFiles(workspace) : promptFiles,
    settings.promptBudget,
  );

  const opening = before ? [renderOpening(files, work.toolDefinitions, before.past)] : [];
  const news = fileNews(opensEpoch ? opening : journal, files);
  const message: Entry = {
    ...news,
    kind: 'message',
    runId,
    text: text.toWellFormed(),
    notes: [
      notes.time(user.clock.now(), timezone),
      ...news.notes,
      ...added.notes.map((note) => note.text.toWellFormed()),
      ...(steering ? [notes.steering] : []),
    ],
    trust: leastTrusted([news.trust, ...added.notes.map(({ trust }) => trust)]),
  };
  return {
    run,
    entries: [...opening, message],
    notices: [...fileNotices(files), ...(before?.restarted ? [before.restarted] : []), ...added.notices],
    events: added.events,
    writes: added.writes,
  };
}

function fileNotices(files: FittedFile[]): Notice[] {
  return files.flatMap(({ problem, truncated }) =>
    problem ? [{ code: truncated ? 'prompt_truncated' : 'prompt_file_unreadable', message: problem }] : [],
  );
}

function markRunning(run: Stored<Run>, startedAt: number, joined: string | null): Write {
  return put(
    RunRecord,
    run.key,
    { ...run.value, status: 'running', startedAt, joined },
    { expect: unchanged(run) },
  );
}
