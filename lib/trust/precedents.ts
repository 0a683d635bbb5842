import pMap from 'p-map';
import { parseLine } from '../memory/note-lines.ts';
import { gistOf } from '../memory/terms.ts';
import type { CheckedCall, Feature } from '../runs/feature.ts';
import { type FileChange, refusal, type ToolContext } from '../runs/tool.ts';
import type { Trust } from '../workspace/labels.ts';
import { standardName } from '../workspace/prompt-files.ts';
import { linesOf, shortened } from '../workspace/text.ts';
import { Workspace } from '../workspace/workspace.ts';
import { type Approval, openApprovals } from './approvals.ts';
import { type Action, bearsOn, forbids } from './bearing.ts';
import { holdForOwner } from './holding.ts';
import { holdsRulings, type Ruling, readRulings, rulingsIn } from './rulings.ts';

const MAX_SHOWN = 5;
const RULING_CHARS = 400;

const HELD = 'Held: this call was not made, because these may bear on it.';

/** Before the agent deletes, sends or changes its own instructions, code looks up what the owner has ruled. */
export const precedents: Feature = {
  name: 'precedents',

  async beforeTool(call, context) {
    if (context.approved || call.tool.effect === 'read') return undefined;
    const change = await call.tool.preview?.(call.input, context);
    const hold = (reason: string) => holdForOwner(call, context, reason, change?.path);
    // Otherwise the way round a ruling would be to take it out first, or to spoil the file instead.
    const repealed = change ? repealedBy(change, context.trust) : [];
    if (repealed.length > 0) return hold(`It would take away:\n${cite(repealed)}`);
    const earlier = change?.before === undefined ? undefined : await pendingOn(change.path, context);
    if (earlier) return hold(earlier.reason);

    const action = actionOf(call, change);
    if (!action) return undefined;
    const onFile = await pMap(new Set([context.agent, ...context.errand.agents]), (agent) =>
      readRulings(new Workspace(context.user, agent)),
    );
    const bearing = onFile.flat().filter((ruling) => bearsOn(ruling, action));
    if (bearing.length === 0) return undefined;
    const firm = bearing.filter(({ text, heading }) => forbids(`${text}\n${heading}`));
    if (action.kind !== 'change' && firm.length > 0) return hold(`This is on file:\n${cite(firm)}`);
    const warning = `${HELD}\n${cite([...new Set([...firm, ...bearing])])}\nIf it is still right for ${action.target || call.tool.name}, make the call again.`;
    return hasRead(context, warning) ? undefined : refusal(warning);
  },
};

async function pendingOn(path: string, { user, agent, errand }: ToolContext): Promise<Approval | undefined> {
  const open = (await openApprovals(user, errand.replyTo.agent)).map(({ value }) => value);
  return open.find(
    (one) =>
      one.status === 'pending' &&
      one.tool === 'delete' &&
      one.path === path &&
      one.place.agent === agent &&
      !holdsRulings(path),
  );
}

function actionOf({ tool, input }: CheckedCall, change: FileChange | undefined): Action | undefined {
  if (!change) {
    if (tool.effect !== 'send' && tool.effect !== 'delete') return undefined;
    const values = stringsIn(input);
    const addresses = values.flatMap(
      (value) => value.match(/^[^\s@]{1,64}(?=@)|(?<=^https?:\/\/)[^\s/]+(?=\.\w+)/) ?? [],
    );
    return { kind: tool.effect, target: addresses.join(' '), content: [tool.name, ...values].join(' ') };
  }
  const { path, before, after } = change;
  // Emptying a file is deleting it.
  const gone = before !== undefined && (after === undefined || (after.trim() === '' && before.trim() !== ''));
  if (gone) return { kind: 'delete', target: path, content: '' };
  const instructs =
    standardName(path) !== undefined || (before !== undefined && /(^|\/)skill\.md$/i.test(path));
  if (!instructs || after === undefined) return undefined;
  const [was, is] = [new Set(linesOf(before ?? '')), new Set(linesOf(after))];
  const changed = [...[...was].filter((line) => !is.has(line)), ...[...is].filter((line) => !was.has(line))];
  return { kind: 'change', target: path, content: changed.join('\n') };
}

function stringsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(stringsIn) : [];
}

/** A ruling may be added to. But a line that a tainted run rewrites becomes untrusted, and then rules on nothing. */
function repealedBy({ path, before = '', after = '' }: FileChange, writer: Trust): Ruling[] {
  if (!holdsRulings(path)) return [];
  const left = rulingsIn(path, after);
  const lines = new Set(linesOf(after));
  const rewritten =
    writer === 'untrusted' ? linesOf(before).filter((line) => line.trim() !== '' && !lines.has(line)) : [];
  const stands = ({ text, heading }: Ruling) =>
    left.some((one) => one.heading === heading && `${gistOf(one.text)} `.startsWith(`${gistOf(text)} `)) &&
    !rewritten.some((line) => `${heading} ${text}`.includes(parseLine(line.replace(/^#+/, '')).text));
  return rulingsIn(path, before).filter(
    (ruling) => forbids(`${ruling.text}\n${ruling.heading}`) && !stands(ruling),
  );
}

function cite(rulings: Ruling[]): string {
  return rulings
    .slice(0, MAX_SHOWN)
    .map(({ path, text }) => `- ${shortened(text, RULING_CHARS)} (${path})`)
    .join('\n');
}

/** Calls that were made beside the held one were composed without its result. */
function hasRead({ journal }: ToolContext, warning: string): boolean {
  const earlier = journal.slice(
    0,
    journal.findLastIndex(({ kind }) => kind === 'reply'),
  );
  return earlier.some((entry) => entry.kind === 'result' && entry.content === warning);
}
