import { whileFree } from '../../core/accounts/agents.ts';
import type { Workspace } from '../../core/workspace/workspace.ts';
import { DAY } from '../../platform/clock.ts';
import { Fault } from '../../platform/fault.ts';
import { put, unchanged, type Write } from '../../platform/record-type.ts';
import { CONTENDED, untilUncontended } from '../../platform/records.ts';
import { type Checklist, openChecklist } from './checklist.ts';
import { correctedLines, type Item } from './items.ts';
import { callHeartbeat } from './look-record.ts';
import { type Correction, type Entry, type Meaning, meaningOf } from './meaning.ts';
import { planToConfirm, rateOf } from './rate.ts';
import { inLastDay, ReadingsRecord, readingsKey } from './readings.ts';
import { type Heartbeat, HeartbeatRecord, heartbeatKey } from './state.ts';
import { refusalOf } from './timing.ts';

const MAX_CORRECTIONS = 200;
/** With this many readings in 24 hours, the owner cannot ask for another. */
const MAX_READINGS = 24;

// Only the owner's routes call these functions. No tool does.

export function changeHeartbeat(
  workspace: Workspace,
  change: (checklist: Checklist, now: number) => Partial<Heartbeat>,
) {
  const { user, agent } = workspace;
  return commit(workspace, (checklist) => {
    const state = { ...checklist.state, ...change(checklist, user.clock.now()) };
    return put(HeartbeatRecord, heartbeatKey(agent), state, { expect: unchanged(checklist.stored) });
  });
}

async function commit(workspace: Workspace, draft: (checklist: Checklist) => Write): Promise<void> {
  const { user, agent } = workspace;
  await untilUncontended(async () => {
    const writes = [
      draft(await openChecklist(workspace)),
      await whileFree(user, agent),
      callHeartbeat(user, agent),
    ];
    return (await user.records.commit(writes)).ok || CONTENDED;
  });
}

export function correctItem(workspace: Workspace, id: string, { lines, ...changes }: Correction) {
  return changeHeartbeat(workspace, (checklist, now) => {
    const found = withLines(requireItem(checklist, id), lines);
    const item = { ...found, ownHours: found.ownHours || changes.hours !== undefined };
    const meaning = corrected(item, changes);
    const refusal = refusalOf(meaning, now, checklist.profile.timezone);
    if (refusal) throw new Fault('invalid_request', refusal);
    const items = Object.entries(checklist.state.items).map(([part, state]) => [
      part,
      // A new time is counted from now, so that one that has just passed does not run at once.
      item.parts.includes(part)
        ? { ...state, done: undefined, beatWroteAt: undefined, changedAt: now }
        : state,
    ]);
    return { corrections: withCorrections(checklist, [[item, meaning]]), items: Object.fromEntries(items) };
  });
}

function withLines(item: Item, numbers: number[] | undefined): Item {
  if (!numbers) return item;
  const lines = item.lines.filter(({ number }) => numbers.includes(number + 1));
  if (lines.length < new Set(numbers).size)
    throw new Fault('invalid_request', 'lines: each must be a line of this item.');
  const isWhole = item.block.box !== 'none' || item.block.written !== undefined;
  if (isWhole && lines.length < item.lines.length)
    throw new Fault(
      'invalid_request',
      'lines: a checkbox, or an item whose timing code has read, cannot be split.',
    );
  return { ...item, lines, parts: item.parts.filter((part) => lines.some(({ block }) => block.id === part)) };
}

/** A timing alone makes an item a routine, and a kind that has no timings drops them. */
function corrected(item: Item, changes: Partial<Meaning>): Meaning {
  const { timings } = changes;
  const isOnce = item.kind === 'once' || timings?.every((timing) => timing.kind === 'at');
  const implied = timings?.length === 0 ? 'standing' : isOnce ? 'once' : 'routine';
  const kind = changes.kind ?? (timings ? implied : item.kind);
  const keepsTimings = kind === 'routine' || kind === 'once';
  return { ...meaningOf(item), ...changes, kind, timings: timings ?? (keepsTimings ? item.timings : []) };
}

export function undoCorrection(workspace: Workspace, id: string) {
  return changeHeartbeat(workspace, (checklist) => ({
    corrections: withCorrections(checklist, [[requireItem(checklist, id), undefined]]),
  }));
}

export function confirmPlan(workspace: Workspace, plan: string) {
  return changeHeartbeat(workspace, ({ items, state, profile }, now) => {
    const rate = rateOf(items, state, now, profile.timezone);
    if (planToConfirm(rate) !== plan)
      throw new Fault(
        'precondition_failed',
        'That is not the plan that waits to be confirmed. Look at it again.',
      );
    return { confirmedBeats: rate.wanted };
  });
}

/** Either answer becomes the owner's correction, so it is not asked for again, and can be undone. */
export function answerProposal(workspace: Workspace, id: string, decision: 'accept' | 'decline') {
  return changeHeartbeat(workspace, (checklist) => {
    const proposal = checklist.proposals.find((one) => one.id === id);
    if (!proposal)
      throw new Fault('not_found', 'That proposal has been answered, or its lines have changed. Look again.');
    const { items, meaning } = proposal;
    const changes: [Item, Meaning][] =
      decision === 'accept'
        ? [[{ ...items[0], lines: items.flatMap(({ lines }) => lines) }, meaning]]
        : items.map((item) => [item, meaningOf(item)]);
    return { corrections: withCorrections(checklist, changes) };
  });
}

export function askForReading(workspace: Workspace) {
  return commit(workspace, ({ readings, storedReadings, outline }) => {
    const now = workspace.user.clock.now();
    const calls = inLastDay(readings.calls, now);
    if (calls.length >= MAX_READINGS) {
      const retryAfterMs = Math.min(...calls) + DAY - now;
      throw new Fault('limit_reached', `HEARTBEAT.md is read at most ${MAX_READINGS} times a day.`, {
        retryAfterMs,
      });
    }
    const asked = { ...readings, tries: {}, asked: outline.sections.length > 0 };
    return put(ReadingsRecord, readingsKey(workspace.agent), asked, { expect: unchanged(storedReadings) });
  });
}

function requireItem({ items, notes }: Checklist, id: string): Item {
  const item = [...items, ...notes].find((one) => one.id === id);
  if (!item) throw new Fault('not_found', `HEARTBEAT.md has no item ${JSON.stringify(id)}.`);
  return item;
}

/** Replaces or removes the corrections of these items. Those of lines that have left the file are dropped. */
function withCorrections({ state, outline }: Checklist, changes: [Item, Meaning | undefined][]): Entry[] {
  const replaced = new Set(changes.flatMap(([item]) => item.lines));
  const current = [...correctedLines([...outline.lines, ...outline.ticked], state.corrections)];
  const kept = state.corrections.map((entry) => ({
    ...entry,
    keys: current.flatMap(([line, its]) => (its === entry && !replaced.has(line) ? line.key : [])),
  }));
  const added = changes.flatMap(([{ lines, reminder, wholeFile, ownHours, kind }, meaning]) =>
    meaning
      ? {
          ...meaning,
          keys: lines.map(({ key }) => key),
          reminder,
          ownHours,
          wholeFile: wholeFile || kind !== 'hours',
        }
      : [],
  );
  const all = [...kept, ...added].filter(({ keys }) => keys.length > 0);
  if (all.length > MAX_CORRECTIONS)
    throw new Fault('limit_reached', `HEARTBEAT.md can have ${MAX_CORRECTIONS} corrections. Undo one first.`);
  return all;
}
