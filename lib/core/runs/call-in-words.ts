import { shortened } from '../../text/text.ts';
import type { Words } from '../../text/words.ts';
import type { CallInWords, CheckedCall, Need, ToolContext } from './tool.ts';

const MAX_ARGUMENTS = 12;
const VALUE_CHARS = 300;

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

/** One "name: value" line for each argument. A value stays on its line, so that it cannot pose as another argument. */
export function argumentLines(input: unknown, words: Words): string[] {
  const entries = Object.entries(input ?? {});
  const lines = entries.slice(0, MAX_ARGUMENTS).map(([name, value]) => argument(name, value, words));
  return entries.length > MAX_ARGUMENTS ? [...lines, '…'] : lines;
}

function argument(name: string, value: unknown, words: Words): string {
  const text = shortened(valueInWords(value, words), VALUE_CHARS);
  return words.say('call.argument', { name: spaced(name), value: text }).replace(/\s+/g, ' ');
}

function valueInWords(value: unknown, words: Words): string {
  if (value === null || value === undefined) return words.say('call.nothing');
  if (typeof value === 'boolean') return words.say(value ? 'call.yes' : 'call.no');
  if (Array.isArray(value)) return words.list(value.map((item) => valueInWords(item, words)));
  return typeof value === 'object' ? `(${argumentLines(value, words).join('; ')})` : String(value);
}

const spaced = (name: string) => name.replaceAll('_', ' ');
