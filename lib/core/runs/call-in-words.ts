import { clipped } from '../../text/text.ts';
import { visible } from '../../text/visible.ts';
import type { Words } from '../../text/words.ts';
import type { CallInWords, CheckedCall, Need, ToolContext } from './tool.ts';

/** The arguments of one call are shown in this many characters. */
const ROOM_CHARS = 4000;
/** Each value is cut to the first of these lengths with which all the arguments fit, so long values give way first. */
const VALUE_CHARS = [ROOM_CHARS, 2000, 1000, 300, 100];
const NAME_CHARS = 60;
const MAX_DEPTH = 8;
const ADDRESS = /[^\s,;<>@]{1,64}@[^\s,;<>@]{1,255}/g;

/** Describes a call for the owner. Code writes this, so a model cannot make a call sound like another. */
export async function callInWords(
  { tool, input }: CheckedCall,
  needs: Need[],
  context: ToolContext,
): Promise<CallInWords> {
  return (
    (await tool.inWords?.(input, context, needs)) ?? { text: plainCall(tool.name, input, context.words) }
  );
}

/** Describes a call from its tool's name and its arguments alone. */
export function plainCall(tool: string, input: unknown, words: Words): string {
  return [words.say('call.use', { tool: spaced(tool) }), ...argumentLines(input, words)].join('\n');
}

/** Quotes a model's or a stranger's text so that it cannot pose as another line, or hide a part of itself. */
export function onOneLine(text: string, maxChars: number): string {
  return clipped(flat(text), maxChars);
}

/** The line that must end a summary if `onOneLine` has cut any of these texts, since the rest is approved too. */
export function lineIfCut(texts: string[], maxChars: number, words: Words): string[] {
  return texts.some((text) => onOneLine(text, maxChars) !== flat(text)) ? [words.say('call.cut')] : [];
}

/** A name from a program, such as `send_mail` or `sendMail`, as plain words with no punctuation. */
export function spaced(name: string): string {
  const parts = name.replace(/(?<=\p{Ll})(?=\p{Lu})/gu, ' ').match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
  return clipped(parts.join(' ').toLowerCase(), NAME_CHARS);
}

/**
 * One "name: value" line for each argument. A value stays on its line, so that it cannot pose as another argument. If
 * anything is left out, the last line says so.
 */
export function argumentLines(input: unknown, words: Words): string[] {
  const within = (chars: number) => pairs(input ?? {}, { words, chars, depth: 0 }).join('\n');
  const whole = within(Number.POSITIVE_INFINITY);
  if (whole.length <= ROOM_CHARS) return whole === '' ? [] : whole.split('\n');
  const chars = VALUE_CHARS.find((length) => within(length).length <= ROOM_CHARS) ?? VALUE_CHARS.at(-1) ?? 0;
  return [...clipped(within(chars), ROOM_CHARS).split('\n'), words.say('call.cut')];
}

interface Layout {
  words: Words;
  /** The length to which each value is cut. */
  chars: number;
  depth: number;
}

function pairs(input: object, layout: Layout): string[] {
  return Object.entries(input).map(([name, value]) =>
    layout.words.say('call.argument', {
      name: nameInWords(name, layout.words),
      value: valueInWords(value, layout),
    }),
  );
}

/** The catalogues have the commonest names of arguments. Any other is shown as its tool spells it. */
const nameInWords = (name: string, words: Words) => words.say('call.name', { key: name, name: spaced(name) });

function valueInWords(value: unknown, layout: Layout): string {
  const { words, chars, depth } = layout;
  if (value === null || value === undefined) return words.say('call.nothing');
  if (typeof value === 'boolean') return words.say(value ? 'call.yes' : 'call.no');
  if (typeof value !== 'object') return withAddresses(flat(String(value)), chars);
  if (depth === MAX_DEPTH) return `(${words.say('call.cut')})`;
  const inner = { ...layout, depth: depth + 1 };
  if (!Array.isArray(value)) return `(${pairs(value, inner).join('; ')})`;
  return words.list(value.map((item) => valueInWords(item, inner))) || words.say('call.nothing');
}

/** Any value may name recipients, so the addresses in the part that is cut off are still shown. */
function withAddresses(text: string, chars: number): string {
  if (text.length <= chars) return text;
  const beyond = [...text.matchAll(ADDRESS)].filter((found) => found.index + found[0].length > chars);
  return [clipped(text, chars), ...new Set(beyond.map(([address]) => address))].join(' ');
}

const flat = (text: string) => visible(text.replace(/\s+/g, ' ').trim());
