import type { Checklist } from './checklist.ts';
import type { Item } from './items.ts';
import type { Heartbeat, ItemState } from './state.ts';

/** The state of each part of the items that the file has now. */
export function statesFor(
  { items, notes }: Checklist,
  before: Heartbeat,
  userIsBack: boolean,
  now: number,
): Heartbeat['items'] {
  const followsBeat = before.lastBeat !== null && before.lastLook?.skipped === null;
  const isByBeat = followsBeat && before.lastBeatEdited;
  // A beat's log line keeps its state, which is what makes it a note.
  const logged = notes.filter(({ id, block }) => block.written && before.items[id]?.addedByBeat);
  const parts = [...items, ...logged].flatMap((item) =>
    item.parts.map((id) => ({ id, line: lineOf(id, item) })),
  );
  const present = new Set(parts.map(({ id }) => id));
  // A beat that rewrites an item, say to note a count, has not made a new one.
  const rewritten = Object.entries(before.items).filter(([id]) => followsBeat && !present.has(id));

  const states = parts.map(({ id, line }): [string, ItemState] => {
    const fresh = { since: now, lastAt: null, silent: 0, ...(isByBeat && { addedByBeat: true }) };
    const state = before.items[id] ?? {
      ...(rewritten.find(([, old]) => old.line === line)?.[1] ?? fresh),
      ...(isByBeat && { beatWroteAt: now }),
    };
    return [id, { ...state, line, silent: userIsBack ? 0 : state.silent }];
  });
  return Object.fromEntries(states);
}

/** A time that a beat added is not the owner's, so the reading that its line is a note needs no acceptance. */
export function asNoteIfLogged(item: Item, { items }: Heartbeat): Item {
  const { id, proposal, block } = item;
  const isLogged = proposal?.kind === 'note' && block.box === 'none' && items[id]?.addedByBeat;
  return isLogged ? { ...item, ...proposal, readBy: 'model', proposal: undefined } : item;
}

function lineOf(part: string, { lines, block }: Item): number {
  return (lines.find((line) => line.block.id === part) ?? lines[0])?.number ?? block.line;
}

/**
 * Records that a beat has dealt with its items. Handing work to a sub-agent counts as silence, or an item that
 * always needs one would never back off.
 */
export function statesAfterBeat({ items, running, lastBeat }: Heartbeat, settled: string[], spoke: boolean) {
  // A beat that an earlier version began has only its reasons.
  const taken =
    running?.items ??
    (running?.reasons ?? []).map(({ id }) => ({ id, parts: [id], at: lastBeat?.at ?? 0, ends: 'never' }));
  const after = Object.entries(items).map(([part, state]): [string, ItemState] => {
    const item = taken.find(({ parts }) => parts.includes(part));
    if (!item) return [part, state];
    const done = item.ends === 'when_settled' && settled.includes(item.id);
    return [part, { ...state, lastAt: item.at, silent: spoke ? 0 : state.silent + 1, ...(done && { done }) }];
  });
  return Object.fromEntries(after);
}
