import type { CheckedCall, Need } from '../runs/tool.ts';
import { changedLines } from './diffs.ts';
import { TYPED } from './rulings.ts';

/** What a call would do, as rulings are matched against it. */
export interface Action {
  /** A connector's tool is outbound whatever it does, so one that deletes is of two kinds. */
  kinds: ('delete' | 'send' | 'change')[];
  /** What the action is done to: a path, or the addresses and names in a tool's input. */
  targets: string[];
  /** What the action says: the tool's name and the strings in its input, or the lines that change. */
  content: string;
}

export const EMAIL = /[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,8}/g;
const ORIGIN = /https?:\/\/[\w.-]{1,255}/g;

/** These two match the names that programs give to tools and arguments, and never a person's prose. */
const DELETING_TOOL = /delete|remove|trash/i;
const NAMING_ARGUMENT =
  /^(to|cc|bcc)$|recipient|attendee|contact|channel|chat|user|phone|path|file|folder|attach|name/i;

const MAX_TARGET_CHARS = 1024;

/** A command may delete a thousand files, so the actions of one kind are matched as one. */
export function actionsOf(call: CheckedCall, needs: Need[]): Action[] {
  const all = needs.flatMap((need) => actionOf(call, need) ?? []);
  const byKinds = new Map(all.map(({ kinds }) => [kinds.join(), kinds]));
  return [...byKinds].map(([key, kinds]) => {
    const same = all.filter((action) => action.kinds.join() === key);
    const content = same.map((action) => action.content).join('\n');
    return { kinds, targets: same.flatMap(({ targets }) => targets), content };
  });
}

function actionOf(call: CheckedCall, { act, change, inner }: Need): Action | undefined {
  if (change && act === 'delete') return { kinds: [act], targets: [change.path], content: '' };
  if (change)
    return act === 'instruct' && !TYPED.test(change.path)
      ? { kinds: ['change'], targets: [change.path], content: changedLines(change).join('\n') }
      : undefined;

  if (act !== 'send' && act !== 'delete') return undefined;
  const { tool, input } = inner ?? { tool: call.tool.name, input: call.input };
  const deletes = act === 'delete' || DELETING_TOOL.test(tool);
  const strings = stringsIn(input, '');
  const content = [tool, ...strings.map(({ value }) => value)].join('\n');
  const named = strings.filter(
    ({ name, value }) =>
      value.length <= MAX_TARGET_CHARS && (deletes ? name !== 'action' : NAMING_ARGUMENT.test(name)),
  );
  const addresses = [...(content.match(EMAIL) ?? []), ...(content.match(ORIGIN) ?? [])];
  const names = named.map(({ value }) => value.replace(EMAIL, ' ').trim());
  return {
    kinds: deletes && act === 'send' ? ['send', 'delete'] : [act],
    targets: [...new Set([...addresses, ...names])].filter((target) => target !== ''),
    content,
  };
}

/** Every string in an input, with the names of the arguments that it is inside. */
function stringsIn(value: unknown, name: string): { name: string; value: string }[] {
  if (typeof value === 'string') return [{ name, value }];
  if (typeof value !== 'object' || value === null) return [];
  const keepsName = Array.isArray(value) || NAMING_ARGUMENT.test(name);
  return Object.entries(value).flatMap(([key, inner]) => stringsIn(inner, keepsName ? name : key));
}
