import pMap from 'p-map';
import { gistOf } from '../memory/terms.ts';
import type { CheckedCall, Feature } from '../runs/feature.ts';
import { type FileChange, refusal, type ToolContext } from '../runs/tool.ts';
import { standardName } from '../workspace/prompt-files.ts';
import { linesOf, shortened } from '../workspace/text.ts';
import { Workspace } from '../workspace/workspace.ts';
import { type Action, bearsOn } from './bearing.ts';
import { holdForOwner } from './holding.ts';
import { holdsRulings, type Ruling, readRulings, rulingsIn } from './rulings.ts';

const MAX_SHOWN = 5;
const RULING_CHARS = 400;

const HELD = 'Held: this call was not made, because these may bear on it.';
const FORBIDS =
  /\b(never|not|no|don['’]?t|without|must|always|only|keep|ask|nie|nicht|jamais|nunca)\b|[不别禁勿]|必须|保留/i;

/** Before the agent deletes, sends or changes its own instructions, code looks up what the owner has ruled. */
export const precedents: Feature = {
  name: 'precedents',

  async beforeTool(call, context) {
    if (context.approved || call.tool.effect === 'read') return undefined;
    const change = await call.tool.preview?.(call.input, context);
    // Otherwise the way round a ruling would be to take it out first.
    const repealed = change ? repealedBy(change) : [];
    if (repealed.length > 0)
      return holdForOwner(call, context, `It would take away:\n${cite(repealed)}`, change?.path);

    const action = actionOf(call, change);
    if (!action) return undefined;
    const onFile = await pMap(new Set([context.agent, ...context.errand.agents]), (agent) =>
      readRulings(new Workspace(context.user, agent)),
    );
    const bearing = onFile.flat().filter((ruling) => bearsOn(ruling, action));
    if (bearing.length === 0) return undefined;
    const cited = cite(
      bearing.toSorted((a, b) => Number(FORBIDS.test(b.text)) - Number(FORBIDS.test(a.text))),
    );
    if (action.kind !== 'change')
      return holdForOwner(call, context, `This is on file:\n${cited}`, change?.path);
    const warning = `${HELD}\n${cited}\nIf the change to ${action.target} is still right, make the call again.`;
    return hasRead(context, warning) ? undefined : refusal(warning);
  },
};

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

function repealedBy({ path, before = '', after = '' }: FileChange): Ruling[] {
  if (!holdsRulings(path)) return [];
  const kept = new Set(rulingsIn(path, after).map(({ text }) => gistOf(text)));
  return rulingsIn(path, before).filter(({ text }) => FORBIDS.test(text) && !kept.has(gistOf(text)));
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
