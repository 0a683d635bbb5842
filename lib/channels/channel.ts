import { z } from 'zod';
import type { Offered } from '../core/attachments/attach.ts';
import { type Attachment, Message, toParts } from '../core/messages/message.ts';
import { extensionPoint } from '../core/runs/extension-point.ts';
import type { Settings } from '../core/runs/settings.ts';
import type { Secrets } from '../platform/platform.ts';

/** A chat service. It speaks its own protocol, and knows nothing of users, agents or runs. */
export interface Channel {
  name: string;
  /** Returns undefined if the operator has not set up the service. */
  open(secrets: Secrets, settings: Settings): Promise<Line | undefined>;
}

export const CHANNELS = extensionPoint<Channel>();

export interface Line {
  /** Returns a link that opens a chat and sends this pairing code. */
  pairingUrl(code: string): Promise<string>;
  /** Splits a message into parts. The same message always gives the same count. */
  partsOf(address: string, message: Outgoing): Part[];
}

/** One request to the service: some of a message's text, or one of its files, which is read only when its turn comes. */
export type Part = { send(): Promise<Sent> } | { file: Attachment; sendFile(body: Buffer): Promise<Sent> };

/** `press` is what the service hands back to `receivePress`. It is ASCII, and at most 64 bytes. */
const Button = z.object({ label: z.string(), press: z.string() });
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

/** What a chat service has delivered. `address` identifies the sender, and the service vouches for it. */
export type Incoming = { address: string } & (
  | {
      kind: 'pairing';
      code: string;
      /** The language that the service reports for the sender. */
      language?: string;
    }
  | {
      kind: 'message';
      /** The message's id, which is the same however often the message is delivered. */
      id: string;
      text: string;
      forwarded: boolean;
      files: Offered[];
      /** The id of our message that this one replies to. */
      answers?: string;
    }
);
