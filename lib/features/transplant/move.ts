import { whileFree } from '../../core/accounts/agents.ts';
import { findStep, putBack } from '../../core/workspace/history.ts';
import { carryLabels, type LineRange } from '../../core/workspace/labels.ts';
import { type Line, labelledLines } from '../../core/workspace/revise.ts';
import { withText } from '../../core/workspace/with-text.ts';
import type { Change, Workspace, WorkspaceFile } from '../../core/workspace/workspace.ts';
import { derivedId } from '../../platform/ids.ts';
import { CONTENDED, untilUncontended } from '../../platform/records.ts';
import { decodeText, linesOf } from '../../text/text.ts';
import { resolvePath } from '../files/index.ts';
import { reversed, withinSection } from './lines.ts';
import type { Item } from './transplant.ts';

// Each write is named for its transplant, so that it is made once through any crash, and can be found to be undone.

/** A line to move. Without `headings` it is part of a whole file, which is added to the end as it is. */
type Moved = Pick<Item, 'text' | 'lead' | 'trust'> & Partial<Pick<Item, 'headings'>>;

const changeFor = (id: string, step: string): Change => ({
  author: 'transplant',
  operation: derivedId(id, step),
  trust: 'trusted',
});

const isRewritable = (file: WorkspaceFile | undefined) => !file || decodeText(file.body)?.damaged === false;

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
  const target = await resolvePath(to, path);
  if (!isRewritable(source) || !isRewritable(await to.read(target)))
    return [
      `Nothing in ${path} was moved, because one of the agents has it in a form that is not UTF-8 text.`,
    ];

  const lines = labelledLines(source);
  const wanted: Moved[] = line === null ? lines.map((one) => ({ ...one, lead: [] })) : items;
  const present = new Map(lines.map(({ text, trust }) => [text, trust]));
  const moving = wanted.flatMap((item) => {
    const trust = present.get(item.text);
    return trust ? { ...item, trust } : [];
  });
  if (!source || moving.length === 0) return [`${path} has changed, and nothing in it was moved.`];

  await writeOnce(to, target, change, (current) =>
    line === null && current?.etag === source.etag
      ? Promise.resolve(true)
      : current || line !== null
        ? withLines(to, target, current, moving, change)
        : putBack(to, undefined, source, change),
  );

  const copied = new Set(linesOf(textOf(await to.read(target))));
  const textsToRemove = new Set(moving.map(({ text }) => text).filter((text) => copied.has(text)));
  await writeOnce(from, path, change, async (current) => {
    if (!isRewritable(current)) return true;
    const now = labelledLines(current);
    const kept =
      line === null
        ? now.filter(({ text }) => !textsToRemove.has(text))
        : withoutMoved(now, items, textsToRemove);
    if (line === null && kept.every(({ text }) => text.trim() === ''))
      return putBack(from, current, undefined, change);
    const text = kept.map((one) => `${one.text}\n`).join('');
    return !current || (await from.write(path, withText(current.body, text), current, change)).ok;
  });

  const missed = wanted.filter(({ text }) => text.trim() !== '' && !textsToRemove.has(text)).length;
  return missed > 0 ? [`${missed} lines of ${path} have changed, and were not moved.`] : [];
}

/** Where lines have the same text, only as many are removed as were chosen: those nearest to the chosen positions. */
function withoutMoved(lines: Line[], items: Item[], textsToRemove: Set<string>): Line[] {
  const left = new Set(lines);
  for (const { text, line } of items.filter((item) => textsToRemove.has(item.text))) {
    const distance = ({ number }: Line) => Math.abs(number - (line ?? 0));
    const [nearest] = [...left].filter((one) => one.text === text).sort((a, b) => distance(a) - distance(b));
    if (nearest) left.delete(nearest);
  }
  return [...left];
}

export async function noteInIdentity(id: string, workspace: Workspace, text: string): Promise<void> {
  const [path, change] = [await resolvePath(workspace, 'IDENTITY.md'), changeFor(id, 'move')];
  const line: Moved = { text, headings: ['## Subjects'], lead: [], trust: 'trusted' };
  await writeOnce(workspace, path, change, (current) => withLines(workspace, path, current, [line], change));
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
  await writeOnce(workspace, path, change, async (current) => {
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

async function writeOnce(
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
  const before = linesOf(textOf(current));
  const sections = new Map(lines.map(({ headings }) => [JSON.stringify(headings), headings]));
  const after = [...sections].reduce((all, [key, headings]) => {
    const under = lines.filter((line) => JSON.stringify(line.headings) === key);
    const texts = under.flatMap(({ lead, text }, index) =>
      lead.join() === under[index - 1]?.lead.join() ? text : [...lead, text],
    );
    return headings ? withinSection(all, headings, texts) : all.concat('', texts);
  }, before);
  const text = after.map((line) => `${line}\n`).join('');
  const labelled = lines.flatMap(({ lead, text, trust }) =>
    [...lead, text].map((one) => ({ text: one, trust })),
  );
  return after.length === before.length || write(workspace, path, current, text, labelled, change);
}

/** A line that was untrusted where it came from stays untrusted. */
async function write(
  workspace: Workspace,
  path: string,
  current: WorkspaceFile | undefined,
  text: string,
  incoming: Pick<Line, 'text' | 'trust'>[],
  change: Change,
): Promise<boolean> {
  if (!isRewritable(current)) return true;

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
