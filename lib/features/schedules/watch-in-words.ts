import { checkedWatch } from '../../core/gate/watched-read.ts';
import { callInWords, plainCall } from '../../core/runs/call-in-words.ts';
import type { ToolContext } from '../../core/runs/tool.ts';
import { isFault } from '../../platform/fault.ts';
import type { Watch } from './schedule.ts';

/** Says what a watch reads. One whose connector has gone is still shown, by its name and input. */
export async function watchLines(watch: Watch, given: ToolContext): Promise<string[]> {
  const context = { ...given, agent: given.origin.replyTo.agent };
  const { words } = context;
  try {
    const call = await checkedWatch(context, watch);
    const read =
      call.tool.watchable?.inWords?.(call.input, words) ?? (await callInWords(call, [], context)).text;
    return [words.say('schedule.watch'), read];
  } catch (error) {
    if (!isFault(error, 'invalid_request')) throw error;
    return [words.say('schedule.watch'), plainCall(watch.tool, watch.input, words)];
  }
}
