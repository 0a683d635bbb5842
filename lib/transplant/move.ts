import { diffArrays } from 'diff';
import { whileFree } from '../accounts/agents.ts';
import { resolvePath } from '../files/tool-path.ts';
import { derivedId } from '../platform/ids.ts';
import { CONTENDED, untilUncontended } from '../platform/records.ts';
import { withText } from '../workspace/edits.ts';
import { findStep, putBack } from '../workspace/history.ts';
import { carryLabels, type LineRange } from '../workspace/labels.ts';
import { type Line, labelledLines } from '../workspace/revise.ts';
import { sectionOf, withSection } from '../workspace/sections.ts';
import { decodeText, linesOf } from '../workspace/text.ts';
import type { Change, Workspace, WorkspaceFile } from '../workspace/workspace.ts';
import type { Item } from './transplant.ts';

// Each write is named for its transplant, so that it is made once through any crash, and can be found to be undone.

type Moved = Pick<Item, 'text' | 'heading' | 'trust'>;

const changeFor = (id: string, step: string): Change => ({
  author: 'transplant',
  operation: derivedId(id, step),
  trust: 'trusted',
});

const textOf = (file: WorkspaceFile | undefined) => (file && decodeText(file.body)?.text) ?? '';

/** Copies first, and then removes only what is in the copy. Returns what did not go as proposed. */
export async function moveItems(
  id: string,
  from: Workspace,
  to: Workspace,
  items: Item[],
): Promise<string[]> {
  const [{ path = '', line = null } = {}] = items;
  const change = changeFor(id, 'move');
  if (await from.hasOperation(path, change.operation)) return [];
  const source = await from.read(path);
  const lines = labelledLines(source);
  const wanted: Moved[] = line === null ? lines.map((one) => ({ ...one, heading: null })) : items;
  const present = new Map(lines.map(({ text, trust }) => [text, trust]));
  const moving = wanted.flatMap((item) => {
    const trust = present.get(item.text);
    return trust ? { ...item, trust } : [];
  });
  if (!source || moving.length === 0) return [`${path} has changed, and nothing in it was moved.`];

  const target = await resolvePath(to, path);
  await once(to, target, change, (current) =>
    current || line !== null
      ? withLines(to, target, current, moving, change)
      : putBack(to, undefined, source, change),
  );
  const copied = new Set(linesOf(textOf(await to.read(target))));
  const going = new Set(moving.map(({ text }) => text).filter((text) => copied.has(text)));
  await once(from, path, change, async (current) => {
    const now = labelledLines(current);
    const kept = line === null ? now.filter(({ text }) => !going.has(text)) : without(now, items, going);
    if (line === null && kept.every(({ text }) => text.trim() === ''))
      return putBack(from, current, undefined, change);
    const text = kept.map((one) => `${one.text}\n`).join('');
    return !current || (await from.write(path, withText(current.body, text), current, change)).ok;
  });
  const missed = wanted.filter(({ text }) => text.trim() !== '' && !going.has(text)).length;
  return missed > 0 ? [`${missed} lines of ${path} have changed, and were not moved.`] : [];
}

/** Of lines that read alike, only as many go as were chosen: the nearest to where they were. */
function without(lines: Line[], items: Item[], going: Set<string>): Line[] {
  const left = new Set(lines);
  for (const { text, line } of items.filter((item) => going.has(item.text))) {
    const distance = ({ number }: Line) => Math.abs(number - (line ?? 0));
    const [nearest] = [...left].filter((one) => one.text === text).sort((a, b) => distance(a) - distance(b));
    if (nearest) left.delete(nearest);
  }
  return [...left];
}

export async function noteInIdentity(id: string, workspace: Workspace, text: string): Promise<void> {
  const [path, change] = [await resolvePath(workspace, 'IDENTITY.md'), changeFor(id, 'move')];
  const line: Moved = { text, heading: 'Subjects', trust: 'trusted' };
  await once(workspace, path, change, (current) => withLines(workspace, path, current, [line], change));
}

/** Takes back what the transplant did to one file, and keeps what has been done to it since. */
export async function takeBack(id: string, workspace: Workspace, given: string): Promise<void> {
  const path = await resolvePath(workspace, given);
  const step = await findStep(
    workspace,
    path,
    ({ operation }) => operation === changeFor(id, 'move').operation,
  );
  if (!step) return;
  const { before, after } = step;
  const change = changeFor(id, 'undo');
  await once(workspace, path, change, async (current) => {
    if (current?.etag === after?.etag) return putBack(workspace, current, before, change);
    const text = reversed(linesOf(textOf(before)), linesOf(textOf(after)), linesOf(textOf(current)));
    return write(
      workspace,
      path,
      current,
      text.map((line) => `${line}\n`).join(''),
      labelledLines(before),
      change,
    );
  });
}

/** `now` without the lines that were added, and with those that were removed after the line that they followed. */
function reversed(before: string[], after: string[], now: string[]): string[] {
  const lines = [...now];
  let anchor: string | undefined;
  for (const { value, added, removed } of diffArrays(before, after)) {
    const filled = value.filter((line) => line.trim() !== '');
    if (added) {
      for (const line of filled) if (lines.includes(line)) lines.splice(lines.lastIndexOf(line), 1);
      continue;
    }
    const found = anchor === undefined ? 0 : lines.indexOf(anchor) + 1 || lines.length;
    if (removed) lines.splice(found, 0, ...value);
    anchor = filled.at(-1) ?? anchor;
  }
  return lines;
}

async function once(
  workspace: Workspace,
  path: string,
  { operation }: Change,
  attempt: (current: WorkspaceFile | undefined) => Promise<boolean>,
): Promise<void> {
  await untilUncontended(async () => {
    await whileFree(workspace.user, workspace.agent);
    if (await workspace.hasOperation(path, operation)) return undefined;
    return (await attempt(await workspace.read(path))) || CONTENDED;
  });
}

async function withLines(
  workspace: Workspace,
  path: string,
  current: WorkspaceFile | undefined,
  lines: Moved[],
  change: Change,
): Promise<boolean> {
  if (current && !decodeText(current.body)) return true;
  let text = textOf(current);
  const known = new Set(linesOf(text).filter((line) => /[\p{L}\p{N}]/u.test(line)));
  for (const heading of new Set(lines.map((line) => line.heading))) {
    const added = lines
      .filter((line) => line.heading === heading && !known.has(line.text))
      .map((line) => line.text);
    if (added.length === 0) continue;
    text =
      heading === null
        ? `${text.trim() === '' ? '' : `${text.trimEnd()}\n\n`}${added.join('\n')}\n`
        : withSection(text, heading, [...sectionOf(text, heading), ...added]);
  }
  return text === textOf(current) || write(workspace, path, current, text, lines, change);
}

/** A line that was untrusted where it came from stays so. */
async function write(
  workspace: Workspace,
  path: string,
  current: WorkspaceFile | undefined,
  text: string,
  incoming: Pick<Line, 'text' | 'trust'>[],
  change: Change,
): Promise<boolean> {
  const outside = [...labelledLines(current), ...incoming].filter(({ trust }) => trust === 'untrusted');
  const untrusted: LineRange[] = outside.length > 0 ? [[1, outside.length]] : [];
  const labels = carryLabels(
    { text: outside.map((line) => line.text).join('\n'), untrusted },
    text,
    'trusted',
  );
  const body = current ? withText(current.body, text) : Buffer.from(text);
  return (await workspace.write(path, body, current, { ...change, labels })).ok;
}
