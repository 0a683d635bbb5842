import { wordsOf } from '../../core/messages/message.ts';
import type { ToolContext } from '../../core/runs/tool.ts';

const STARTS = /(^|\n|[`"'“「:：]|\s)$/;
/** A command that goes on in the schedule, with one more argument, is another command. */
const ENDS = /^([ \t]*($|\n)|[`"'”」，。；]|[.,;](\s|$))/;

/** Whether this run is for a schedule that has no label, and whose words or watch hold exactly this command. */
export function isScheduled(command: string, { origin, journal, isWatch, trust }: ToolContext): boolean {
  if (isWatch) return trust === 'trusted';
  const message = journal.find((entry) => entry.kind === 'message')?.message;
  if (origin.schedule === undefined || message?.trust !== 'trusted') return false;
  const pieces = wordsOf(message).split(command.trim());
  return pieces.slice(1).some((after, index) => STARTS.test(pieces[index] ?? '') && ENDS.test(after));
}
