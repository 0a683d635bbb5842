import { z } from 'zod';
import { fenced } from '../../text/text.ts';
import type { Incoming } from '../index.ts';

const Said = z.object({
  ts: z.string(),
  thread_ts: z.string().optional(),
  text: z.string().default(''),
  user: z.string().optional(),
  bot_id: z.string().optional(),
  files: z
    .array(z.object({ id: z.string(), name: z.string().nullish(), subtype: z.string().optional() }))
    .default([]),
  /** A message that was forwarded is here. So are the previews of links, which are not marked as shared. */
  attachments: z
    .array(
      z.object({
        is_share: z.boolean().optional(),
        author_name: z.string().optional(),
        text: z.string().optional(),
      }),
    )
    .default([]),
});

const InDirect = z.object({ type: z.literal('message'), channel: z.string(), channel_type: z.literal('im') });

export const MessageEvent = z.union([
  InDirect.extend({
    subtype: z.literal('message_changed'),
    ts: z.string(),
    // A message that has a thread is not deleted, but changed into a tombstone.
    message: Said.extend({
      subtype: z
        .string()
        .refine((subtype) => subtype !== 'tombstone')
        .optional(),
    }),
    previous_message: Said.optional(),
  }),
  InDirect.extend({
    subtype: z.enum(['file_share', 'thread_broadcast', 'me_message']).optional(),
    ...Said.shape,
  }),
]);

/** Returns undefined for the bot's own messages, and for a change that leaves the text as it was, such as a preview. */
export function incomingOf(
  event: z.infer<typeof MessageEvent>,
  bot: string | undefined,
): Incoming | undefined {
  const edited = event.subtype === 'message_changed';
  const { ts, thread_ts, text, user, bot_id, files, attachments } = edited ? event.message : event;
  if (bot_id || (bot && user === bot) || (edited && event.previous_message?.text === text)) return undefined;

  const thread = thread_ts === ts ? undefined : thread_ts;
  const shared = attachments
    .filter(({ is_share }) => is_share)
    .map((one) => [one.author_name, one.text].filter(Boolean).join(': '));
  return {
    address: event.channel,
    id: ts,
    order: orderOf(event.ts),
    text: toMarkdown(text),
    edited,
    sentAt: Number(ts) * 1000,
    thread,
    answers: thread ? { id: thread } : undefined,
    shared: toMarkdown(shared.join('\n\n')) || undefined,
    files: files.map(({ id, name, subtype }) => ({
      id,
      name: name ?? undefined,
      voice: subtype === 'slack_audio',
    })),
    unsupported: text.trim() === '' && files.length + shared.length === 0,
  };
}

/** A `ts` is seconds with six decimals. */
const orderOf = (ts: string) => Number(ts.replace('.', ''));

/** Slack wraps links in angle brackets, escapes three characters, and lets a code fence share a line with its code. */
export function toMarkdown(text: string): string {
  return text
    .replace(/<([^<>|]+)(?:\|([^<>]*))?>/g, (_, target: string, label?: string) => {
      const isLink = /^https?:/.test(target) && label && !target.endsWith(`//${label}`) && target !== label;
      return isLink ? `[${label}](${target})` : (label ?? target);
    })
    .replace(/\n?```\n?([\s\S]+?)\n?```\n?/g, (_, code: string) => `\n${fenced(code)}\n`)
    .replaceAll('&lt;', '<')
    .replaceAll('&gt;', '>')
    .replaceAll('&amp;', '&')
    .trim();
}
