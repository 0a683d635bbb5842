import pMap from 'p-map';
import { gistOf } from '../../text/terms.ts';
import { shortened } from '../../text/text.ts';
import { type Approval, openApprovals } from '../questions/approvals.ts';
import type { CheckedCall, Need, ToolContext } from '../runs/tool.ts';
import type { FileChange } from '../workspace/unified-diff.ts';
import { Workspace } from '../workspace/workspace.ts';
import { type Action, bearsOn, forbids } from './bearing.ts';
import { changedLines } from './diffs.ts';
import { holdsRulings, type Ruling, readRulings, rulingsIn, TYPED } from './rulings.ts';

const MAX_SHOWN = 5;
const RULING_CHARS = 400;

const HELD = 'Held: this call was not made, because these may bear on it.';

/** `ask` waits for the owner. `show` is for the model to read, and lets the same call through after that. */
export type Precedent = { kind: 'ask' | 'show'; text: string };

/** Before the agent deletes, sends or changes its own instructions, code looks up what the owner has ruled. */
export async function precedentFor(
  call: CheckedCall,
  needs: Need[],
  context: ToolContext,
): Promise<Precedent | undefined> {
  // Repeals and pending deletions are checked first. Otherwise the way round a ruling would be to remove it, or to
  // overwrite the file instead of deleting it.
  const repealed = needs.flatMap(({ change }) => (change ? repealedBy(change) : []));
  if (repealed.length > 0) return { kind: 'ask', text: `It would take away:\n${cite(repealed)}` };
  const replaced = needs.flatMap(({ change }) => (change?.before === undefined ? [] : change.path));
  const earlier = replaced.length > 0 ? await pendingOn(replaced, context) : undefined;
  if (earlier) return { kind: 'ask', text: earlier.reason };

  const actions = needs.flatMap((need) => actionOf(call, need) ?? []);
  if (actions.length === 0) return undefined;

  const onFile = await pMap(new Set([context.agent, ...context.origin.agents]), (agent) =>
    readRulings(new Workspace(context.user, agent)),
  );
  const relevant = onFile.flat().filter((ruling) => actions.some((action) => bearsOn(ruling, action)));
  const firm = relevant.filter(
    (ruling) =>
      isFirm(ruling) && actions.some((action) => action.kind !== 'change' && bearsOn(ruling, action)),
  );
  if (firm.length > 0) return { kind: 'ask', text: `This is on file:\n${cite(firm)}` };

  const text = `${HELD}\n${cite(relevant)}\nIf it is still right for ${actions[0]?.target || call.tool.name}, make the call again.`;
  return relevant.length === 0 || hasRead(context, text) ? undefined : { kind: 'show', text };
}

const isFirm = ({ text, heading }: Ruling) => forbids(`${text}\n${heading}`);

async function pendingOn(
  paths: string[],
  { user, agent, origin }: ToolContext,
): Promise<Approval | undefined> {
  const open = (await openApprovals(user, origin.replyTo.agent)).map(({ value }) => value);
  return open.find(
    ({ status, tool, path = '', place, byChat }) =>
      status === 'pending' &&
      byChat &&
      tool === 'delete' &&
      paths.includes(path) &&
      place.agent === agent &&
      !holdsRulings(path),
  );
}

function actionOf(call: CheckedCall, { act, change, inner }: Need): Action | undefined {
  if (change && act === 'delete') return { kind: act, target: change.path, content: '' };
  if (change)
    return act === 'instruct' && !TYPED.test(change.path)
      ? { kind: 'change', target: change.path, content: changedLines(change).join('\n') }
      : undefined;

  if (act !== 'send' && act !== 'delete') return undefined;
  const { tool, input } = inner ?? { tool: call.tool.name, input: call.input };
  const values = stringsIn(input);
  const addresses = values.flatMap(
    (value) => value.match(/^[^\s@]{1,64}(?=@)|(?<=^https?:\/\/)[^\s/]+(?=\.\w+)/) ?? [],
  );
  // A connector's tool is outbound whatever it does, and its name may say that it deletes.
  const kind = /delete|remove|trash/i.test(tool) ? 'delete' : act;
  return { kind, target: addresses.join(' '), content: [tool, ...values].join(' ') };
}

function stringsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(stringsIn) : [];
}

/** A ruling may be added to, but not reworded or moved under another heading. */
function repealedBy({ path, before = '', after = '' }: FileChange): Ruling[] {
  if (!holdsRulings(path)) return [];
  const left = rulingsIn(path, after);
  const stands = ({ text, heading }: Ruling) =>
    left.some((one) => one.heading === heading && `${gistOf(one.text)} `.startsWith(`${gistOf(text)} `));
  return rulingsIn(path, before).filter((ruling) => isFirm(ruling) && !stands(ruling));
}

function cite(rulings: Ruling[]): string {
  return rulings
    .slice(0, MAX_SHOWN)
    .map(({ path, text }) => `- ${shortened(text, RULING_CHARS)} (${path})`)
    .join('\n');
}

/**
 * Whether the model saw this warning before its latest reply. Calls that were made beside the held one were composed
 * without its result.
 */
function hasRead({ journal }: ToolContext, warning: string): boolean {
  const earlier = journal.slice(
    0,
    journal.findLastIndex(({ kind }) => kind === 'reply'),
  );
  return earlier.some((entry) => entry.kind === 'result' && entry.content.includes(warning));
}
