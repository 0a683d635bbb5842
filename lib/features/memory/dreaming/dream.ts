import pMap from 'p-map';
import { z } from 'zod';
import { localTime } from '../../../core/accounts/local-time.ts';
import { readProfile, wordsFor } from '../../../core/accounts/profile.ts';
import { defineJob, type JobContext } from '../../../core/runs/job.ts';
import { askSmallModel } from '../../../core/runs/small-model.ts';
import { ownedBy } from '../../../core/workspace/owned-by.ts';
import { findStandardFiles, readPromptFiles } from '../../../core/workspace/prompt-files.ts';
import { revise } from '../../../core/workspace/revise.ts';
import type { Workspace } from '../../../core/workspace/workspace.ts';
import { isFileFault } from '../../../platform/fault.ts';
import { giveWay } from '../../../platform/give-way.ts';
import { sortable } from '../../../platform/ids.ts';
import { BOOKKEEPING } from '../../../platform/record-policies.ts';
import { check, put, recordType, remove, type Stored, unchanged } from '../../../platform/record-type.ts';
import { inThread } from '../../../platform/threads.ts';
import { formatLine } from '../../../text/note-lines.ts';
import { decodeText } from '../../../text/text.ts';
import { dateInPath, dayOf } from '../dates.ts';
import { datedNotes } from '../opening-notes.ts';
import instructions from '../prompts/dream.md';
import { RECALLS_KEPT_MS, RecalledRecord, recallsOf } from '../recalled.ts';
import { switchesOf } from '../switches.ts';
import type { Candidate } from './candidates.ts';
import { type Dream, DreamRecord, dreamsOf, noteDream } from './diary.ts';
import { Advice, applied, replaceable } from './plan.ts';
import { DreamingRecord, dreamTonight, feedsDreams } from './schedule.ts';
import { findingCandidates, planningDream } from './thread-tasks.ts';

const WINDOW_DAYS = 30;
const MAX_CANDIDATES = 30;

/** Marks a candidate that a dream has decided on. It is never considered again, even after an undo. */
export const DecidedRecord = recordType('decided', z.null(), BOOKKEEPING);
const decidedKey = (agent: string, id: string) => `${ownedBy(agent)}decided/${id}`;

export const dreamJob = defineJob(DreamingRecord, async (context, job) => {
  const { user, agent, record } = context;
  const { timezone } = await readProfile(user);
  if (job.value.timezone !== null && job.value.timezone !== timezone) {
    return void (await user.records.commit([dreamTonight(user, agent, timezone)]));
  }

  if (job.value.timezone === null || switchesOf(record.value).dreaming) {
    const [last] = await user.records.list(DreamRecord, { prefix: dreamsOf(agent), reverse: true, limit: 1 });
    const dream =
      last?.value.status === 'planned'
        ? last
        : await plan(context, timezone, Number(last?.value.id ?? 0) + 1);
    if (dream === 'interrupted') return undefined;
    // One dream considers at most MAX_CANDIDATES lines, so the job runs again until none is left.
    if (dream) return carryOut(context.workspace, dream).then(() => 'more' as const);
  }

  await user.records.commit([remove(job.key, unchanged(job))]);
  return undefined;
});

async function plan(
  context: JobContext,
  timezone: string,
  number: number,
): Promise<Stored<Dream> | 'interrupted' | undefined> {
  const { user, agent, record, workspace, settings } = context;
  const { date } = localTime(user.clock.now(), timezone);
  const files = await readPromptFiles(workspace);
  const memory = files.find(({ name }) => name === 'MEMORY.md');
  // The candidates stay undecided, so a dream considers them once MEMORY.md is repaired.
  if (memory?.problem) return undefined;
  const candidates = await undecidedCandidates(
    context,
    dayOf(date),
    files.map(({ text }) => text),
  );
  if (candidates.length === 0) return undefined;

  const text = memory?.text ?? '';
  const advice = await advise(context, replaceable(text), candidates);
  if (context.signal.aborted) return 'interrupted';
  const planInput = { memory: text, candidates, advice, files, budget: settings.promptBudget };
  const [planned, words] = await Promise.all([inThread(user, planningDream, planInput), wordsFor(user)]);
  const changes = planned.map(({ reasons, ...change }) => ({
    ...change,
    why: words.list(reasons.map(({ kind, count = 0 }) => words.say(`dream.why.${kind}`, { count }))),
  }));

  const key = dreamsOf(agent) + sortable(number);
  const value: Dream = { id: String(number), date, status: 'planned', changes, createdAt: user.clock.now() };
  const saved = await user.records.commit([
    check(record.key, unchanged(record)),
    put(DreamRecord, key, value, { expect: 'absent' }),
    ...candidates.map(({ id }) => put(DecidedRecord, decidedKey(agent, id), null)),
  ]);
  return saved.ok ? { key, value, version: saved.version } : 'interrupted';
}

/**
 * The best undecided candidates, oldest first. They come from recent notes, and from older notes that searches
 * have brought up.
 */
async function undecidedCandidates(
  { user, agent, workspace }: JobContext,
  today: number,
  promptTexts: string[],
): Promise<Candidate[]> {
  const paths = new Set(await datedNotes(workspace, today - WINDOW_DAYS, today));
  const recalls = new Map<string, number>();
  for await (const { value } of user.records.each(RecalledRecord, recallsOf(agent))) {
    for (const { path, hash } of user.clock.now() - value.at < RECALLS_KEPT_MS ? value.lines : []) {
      paths.add(path);
      recalls.set(hash, (recalls.get(hash) ?? 0) + 1);
    }
  }

  const read = async (path: string) => {
    const file = await workspace.read(path).catch((error: unknown) => {
      // The index's status reports such a file.
      return isFileFault(error) ? undefined : Promise.reject(error);
    });
    const text = (file && decodeText(file.body)?.text) ?? '';
    return { path, date: dateInPath(path) ?? '', text, untrusted: file?.untrusted ?? [] };
  };
  const notes = await pMap([...paths].filter(feedsDreams), read, { concurrency: 16 });
  const all = await inThread(user, findingCandidates, { notes, recalls, known: promptTexts.join('\n') });

  const open: typeof all = [];
  while (all.length > 0 && open.length < MAX_CANDIDATES) {
    const some = all.splice(0, MAX_CANDIDATES);
    const decided = await pMap(some, ({ id }) => user.records.get(DecidedRecord, decidedKey(agent, id)));
    open.push(...some.filter((_, index) => !decided[index]));
    await giveWay();
  }
  return open.slice(0, MAX_CANDIDATES).sort((a, b) => a.place - b.place);
}

/** If the model fails, there is no advice, and code decides alone. */
async function advise(context: JobContext, lines: string[], candidates: Candidate[]): Promise<Advice[]> {
  const numbered = (items: string[]) =>
    items.map((line, index) => `${index + 1}. ${line.slice(2)}`).join('\n');
  const input = `<lines>\n${numbered(lines)}\n</lines>\n\n<candidates>\n${numbered(candidates.map(formatLine))}\n</candidates>`;
  const answer = await askSmallModel(context, {
    purpose: 'dream',
    forUser: true,
    instructions,
    input,
    answer: z.object({ actions: z.array(Advice) }),
  });
  return answer.ok ? answer.value.actions : [];
}

async function carryOut(workspace: Workspace, dream: Stored<Dream>): Promise<void> {
  const path = (await findStandardFiles(workspace)).get('MEMORY.md')?.key ?? 'MEMORY.md';
  const value: Dream = { ...dream.value, status: 'applied' };
  await revise(workspace, path, { author: 'dream' }, (text) => applied(text, value.changes));
  await noteDream(workspace, value);
  await workspace.user.records.commit([put(DreamRecord, dream.key, value, { expect: unchanged(dream) })]);
}
