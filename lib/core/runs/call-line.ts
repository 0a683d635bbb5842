import { Fault } from '../../platform/fault.ts';
import { errorFields } from '../../platform/log.ts';
import { clipped } from '../../text/text.ts';
import type { CheckedCall, Need, ToolContext } from './tool.ts';

const LINE_CHARS = 200;

/** The first line of a call in words, for a client that shows what a turn did. No call fails for want of it. */
export async function lineFor(
  { tool, input }: CheckedCall,
  needs: Need[],
  context: ToolContext,
): Promise<string | undefined> {
  try {
    const [line] = (await tool.inWords?.(input, context, needs))?.text.split('\n', 1) ?? [];
    return line && clipped(line, LINE_CHARS);
  } catch (error) {
    if (!(error instanceof Fault))
      context.user.log('error', 'tool.undescribed', { tool: tool.name, ...errorFields(error) });
    return undefined;
  }
}
