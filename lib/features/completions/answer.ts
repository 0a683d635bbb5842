import { nameOf } from '../../core/messages/message.ts';
import { followEvents, isDone, LoopEvent } from '../../core/runs/events.ts';
import { RECURRING_NOTICES } from '../../core/runs/notice.ts';
import { hasEnded, type Run } from '../../core/runs/run.ts';
import { promptTokens } from '../../model/usage.ts';
import type { UserScope } from '../../platform/user-scope.ts';
import type { Words } from '../../text/words.ts';

/** Such a client shows nothing but text, so this is the reply followed by all else that the owner must know. */
export function textOf(run: Run, words: Words): string {
  if (!hasEnded(run)) return words.say('completion.later');
  const names = (run.sentFiles ?? []).map(nameOf);
  const notices = run.notices.filter(({ code }) => !RECURRING_NOTICES.includes(code));
  return [
    run.reply,
    names.length > 0 && words.say('completion.files', { count: names.length, names: words.list(names) }),
    ...new Set(notices.map(({ message }) => message)),
    run.error?.message,
    run.status === 'cancelled' && words.say('channel.cancelled'),
  ]
    .filter(Boolean)
    .join('\n\n');
}

export function usageOf({ usage }: Run) {
  const [prompt_tokens, completion_tokens] = [promptTokens(usage), usage.outputTokens];
  return { prompt_tokens, completion_tokens, total_tokens: prompt_tokens + completion_tokens };
}

/**
 * Sends a run's text as it comes, and returns the run as it last stood. A client cannot take text back. So after a
 * step is tried again, nothing is sent until the new text has caught up, and one that differs is sent whole at the end.
 */
export async function streamText(
  user: UserScope,
  accepted: Run,
  words: Words,
  signal: AbortSignal,
  send: (text: string) => Promise<void>,
): Promise<Run> {
  let [run, sent] = [accepted, ''];
  const steps = new Map<number, string>();
  for await (const batch of followEvents(user, run.id, 0, signal)) {
    for (const given of batch) {
      const event = LoopEvent.safeParse(given).data;
      if (event?.type === 'text') steps.set(event.step, (steps.get(event.step) ?? '') + event.text);
      if (event?.type === 'reset') steps.delete(event.step);
      if (isDone(given)) run = given.run;
    }
    const text = [...steps.values()].join('').trim();
    if (hasEnded(run) || text.length <= sent.length || !text.startsWith(sent)) continue;
    await send(text.slice(sent.length));
    sent = text;
  }

  const whole = textOf(run, words);
  const reply = run.reply ?? '';
  // What the model said on its way to a tool is streamed, and is not always kept in the reply.
  const shown = whole.startsWith(sent) ? sent : sent.endsWith(reply) ? reply : '';
  const rest = whole.slice(shown.length);
  if (rest !== '') await send(shown === '' && sent !== '' ? `\n\n${rest}` : rest);
  return run;
}
