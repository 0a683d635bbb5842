import { z } from 'zod';
import { type Attachment, Message, toParts } from '../core/messages/message.ts';
import { extensionPoint } from '../core/runs/extension-point.ts';
import type { Settings } from '../core/runs/settings.ts';
import type { Secrets } from '../platform/platform.ts';

/** A chat service. It speaks its own protocol, and knows nothing of users, agents or runs. */
export interface Channel {
  name: string;
  /** What people call the service, in English and in any language where that differs. */
  titles: { en: string } & Record<string, string>;
  /** Returns undefined if the operator has not set up the service. */
  open(secrets: Secrets, settings: Settings): Promise<Line | undefined>;
  /** Shows the service's typing sign, and returns how long that lasts. */
  showTyping?(secrets: Secrets, settings: Settings, address: string): Promise<number>;
}

export const CHANNELS = extensionPoint<Channel>();

export interface Line {
  /** Returns a link that opens the chat, and the message with which to pair it. */
  invitation(code: string): Promise<{ url: string; text: string }>;
  /** Splits a message into parts. The same message always gives the same count. */
  partsOf(to: Destination, message: Outgoing): Part[];
  /** Throws an `unavailable` fault if it may work later, and another fault if it never will. */
  download(file: RemoteFile): Promise<Buffer>;
}

export interface Destination {
  address: string;
  thread?: string;
  /** The same for each attempt at one message, for a service that drops repeats. */
  key: string;
}

/** One request to the service: some of a message's text, or one of its files, which is read only when its turn comes. */
export type Part = { send(): Promise<Sent> } | { file: Attachment; sendFile(body: Buffer): Promise<Sent> };

/** `press` is what the service hands back to `receivePress`. It is ASCII, and at most 64 bytes. */
export const Button = z.object({ label: z.string(), press: z.string() });
export type Button = z.infer<typeof Button>;

export const Outgoing = Message.extend({
  /** The text is shown as it is, and not read as Markdown. */
  verbatim: z.boolean().optional(),
  /** A request that an earlier release queued has its approval's id, and no `buttons`. */
  approval: z.string().optional(),
  /** Rows of buttons, which go under the last of the text. */
  buttons: z.array(z.array(Button)).optional(),
});
export type Outgoing = z.infer<typeof Outgoing>;

/** A message in our own words, such as a failure. */
export function ownMessage(id: string, text: string): Outgoing {
  return { id, author: 'assistant', parts: toParts(text), trust: 'trusted' };
}

export type Sent =
  | { kind: 'sent'; id: string }
  /** The service did not accept the message, but may accept it later. */
  | { kind: 'later'; afterMs?: number; problem: string }
  | { kind: 'refused'; problem: string }
  /** The service gave no clear answer, so the message may have arrived. */
  | { kind: 'unknown' };

/** A file that the service holds. Nothing is fetched until its sender is known to be the owner. */
const RemoteFile = z.object({ id: z.string(), name: z.string().optional(), voice: z.boolean().optional() });
export type RemoteFile = z.infer<typeof RemoteFile>;

/** A message that a chat service has delivered. */
export const Incoming = z.object({
  /** Identifies the sender, and the service vouches for it. */
  address: z.string(),
  /** The same however often the message is delivered, and after an edit. */
  id: z.string(),
  /** Higher for a later message or edit in the same chat, and the same however often it is delivered. */
  order: z.number(),
  /** In Markdown. Whatever the sender quoted in it is marked as a quote. */
  text: z.string(),
  files: z.array(RemoteFile),
  /** When it was first sent, by the service's clock. */
  sentAt: z.number().optional(),
  forwarded: z.boolean().optional(),
  /** The message was sent before, and this is its new text. */
  edited: z.boolean().optional(),
  /** It is of a kind that we cannot take, such as a sticker. */
  unsupported: z.boolean().optional(),
  thread: z.string().optional(),
  /** The earlier message that this one replies to, and the part that was quoted, if the service gives it. */
  answers: z.object({ id: z.string().optional(), text: z.string().optional() }).optional(),
  /** Somebody else's text that came with the message, such as the name of a place. */
  shared: z.string().optional(),
  /** Messages with the same album were sent as one. */
  album: z.string().optional(),
  /** The service may have cut a longer text here. */
  isCut: z.boolean().optional(),
  /** What a command's name must follow, if that is not a slash. */
  commandPrefix: z.string().optional(),
  /** The language that the service reports for the sender. */
  language: z.string().optional(),
});
export type Incoming = z.infer<typeof Incoming>;

/** A shared location as the text of a message. */
export const locationText = (latitude: number | string, longitude: number | string) =>
  `📍 ${latitude}, ${longitude}`;
