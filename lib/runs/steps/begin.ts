import { findAgent } from '../../accounts/agents.ts';
import { readProfile } from '../../accounts/profile.ts';
import type { Block } from '../../model/model.ts';
import { put, type Stored, unchanged, type Write } from '../../platform/record-type.ts';
import { leastTrusted, type Trust } from '../../workspace/labels.ts';
import { type FittedFile, fitToBudget, isPromptPath } from '../../workspace/prompt-budget.ts';
import { readPromptFiles, readStandardFiles, withoutUntrusted } from '../../workspace/prompt-files.ts';
import { excessOf } from '../attachments.ts';
import { briefingNews, standingIn } from '../briefing.ts';
import { deliveriesBefore, epochIsOver, pastBefore } from '../epochs.ts';
import { noticeEvent, putEvents, toolEvent } from '../events.ts';
import type { ApprovedCall, WakeContext } from '../feature.ts';
import { newTurn, type Turn } from '../head.ts';
import { gather } from '../hooks.ts';
import { attachmentsIn, type Entry, trustOf } from '../journal.ts';
import type { MessageMail } from '../mailbox.ts';
import { notes } from '../notes.ts';
import { fileNews, renderOpening } from '../prompt.ts';
import { type Notice, type Run, RunRecord, requireRun } from '../run.ts';
import { runContext, type Work } from '../work.ts';

/** Starts a turn on the oldest message. Nothing is saved if the run was cancelled meanwhile. */
export async function begin(work: Work, mail: MessageMail): Promise<void> {
  const { lease, toolDefinitions } = work;
  const now = lease.user.clock.now();
  const isFull = excessOf([...attachmentsIn(lease.journal), ...(mail.attachments ?? [])]) !== undefined;
  const opensEpoch = isFull || epochIsOver(lease.head.epoch, lease.journal, toolDefinitions, now);
  const admitted = await admit(work, mail, { opensEpoch, steering: false });
  if (!admitted) return;
  const { run, entries, notices, writes } = admitted;
  lease.user.log('info', 'run.started', {
    run: mail.runId,
    ...lease.ref,
    waitedMs: now - run.value.createdAt,
  });
  await lease.save({
    entries,
    heard: mail.position,
    turn: { ...newTurn({ id: mail.runId, position: mail.position }, now, notices), errand: mail.errand },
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
    heard: mail.position,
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
async function admit(work: Work, mail: MessageMail, how: { opensEpoch: boolean; steering: boolean }) {
  const { lease, kind, settings } = work;
  const { run, wake, before, delivered } = await readFor(work, mail, how);
  if (run.value.status !== 'queued') return undefined;

  const added = await gather(lease.user, work.features, (feature) => feature.onWake?.(wake));
  const shown = added.changedPromptFiles
    ? kind.files((await readPromptFiles(wake.workspace)).map(withoutUntrusted))
    : wake.promptFiles;
  const files = fitToBudget(shown, settings.promptBudget);
  const opening = before
    ? [renderOpening(kind.rules, files, standingIn(added.briefing), work.toolDefinitions, before.past)]
    : [];
  const epoch = before ? opening : lease.journal;
  const news = fileNews(epoch, files);
  const briefing = briefingNews(epoch, added.briefing);
  const extra = [...added.notes, ...delivered];
  const message: Entry = {
    ...news,
    kind: 'message',
    runId: mail.runId,
    text: wake.text.toWellFormed(),
    notes: [
      notes.time(lease.user.clock.now(), wake.timezone),
      ...news.notes,
      briefing.note,
      ...extra.map(({ text }) => text),
      how.steering ? notes.steering : '',
      !kind.background && run.value.trust === 'untrusted' ? notes.forwarded : '',
    ].flatMap((note) => note.toWellFormed() || []),
    briefed: briefing.changes,
    textTrust: run.value.trust,
    attachments: mail.attachments,
    trust: mail.attachments?.some(({ type }) => type === 'application/pdf')
      ? 'untrusted'
      : leastTrusted([run.value, news, ...extra].map(({ trust }) => trust)),
  };
  return {
    run,
    entries: [...opening, message, ...replyMaking(added.approvedCalls, trustOf([...epoch, message]))],
    notices: [...fileNotices(files), ...(before?.restarted ? [before.restarted] : []), ...added.notices],
    events: [
      ...added.events,
      ...added.approvedCalls.map(({ id, tool, input }) => toolEvent(id, tool, input)),
    ],
    writes: added.writes,
  };
}

async function readFor(work: Work, mail: MessageMail, how: { opensEpoch: boolean; steering: boolean }) {
  const { runId, position } = mail;
  const context = runContext(work, runId, mail.errand);
  const { user, workspace } = context;
  const [run, { timezone }, files, before, agent, delivered] = await Promise.all([
    requireRun(user, runId),
    readProfile(user),
    readStandardFiles(workspace),
    how.opensEpoch ? pastBefore(work.lease, position) : undefined,
    findAgent(user, context.agent),
    deliveriesBefore(work.lease, position, mail.replyTo),
  ]);
  const bare = before?.restarted !== undefined;
  const wake: WakeContext = {
    ...context,
    ...how,
    text: run.value.text,
    textTrust: run.value.trust,
    timezone,
    promptFiles: work.kind.files(files.filter(({ path }) => isPromptPath(path)).map(withoutUntrusted)),
    checklist: files.find(({ name }) => name === 'HEARTBEAT.md'),
    conversation: work.lease.head.epoch?.conversation,
    position,
    past: before?.past,
    bare,
    agentRecord: agent?.value,
  };
  return { run, wake, before, delivered: bare ? [] : delivered };
}

/** Approved calls are journalled as if the model had made them again, so they run as any other does. */
function replyMaking(calls: ApprovedCall[], trust: Trust): Entry[] {
  if (calls.length === 0) return [];
  const content = calls.map(({ id, tool, input }): Block => ({ type: 'tool_use', id, name: tool, input }));
  const approved = calls.flatMap(({ saw }) => saw ?? []);
  return [{ kind: 'reply', content, contextTokens: 0, approved, trust }];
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
