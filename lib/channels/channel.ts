import { z } from 'zod';
import type { Offered } from '../core/attachments/attach.ts';
import { Message, toParts } from '../core/messages/message.ts';
import { extensionPoint } from '../core/runs/extension-point.ts';
import type { Settings } from '../core/runs/settings.ts';
import type { Secrets } from '../platform/platform.ts';

/** A chat service. It speaks its own protocol, and knows nothing of users, agents or runs. */
export interface Channel {
  name: string;
  /** Undefined if the operator has not set it up. */
  open(secrets: Secrets, settings: Settings): Promise<Line | undefined>;
}

export const CHANNELS = extensionPoint<Channel>();

export interface Line {
  /** Opens a chat that begins with this pairing code. */
  pairingUrl(code: string): Promise<string>;
  /** One sender for each message that this needs. The same message always gives as many. */
  partsOf(address: string, message: Outgoing): (() => Promise<Sent>)[];
}

export const Outgoing = Message.extend({
  /** The text is shown as it is, and not read as Markdown. */
  verbatim: z.boolean().optional(),
  /** The id of an approval, for which the message has buttons. */
  approval: z.string().optional(),
});
export type Outgoing = z.infer<typeof Outgoing>;

/** A message in our own words, such as a failure. */
export function ownMessage(id: string, text: string): Outgoing {
  return { id, author: 'assistant', parts: toParts(text), trust: 'trusted' };
}

export type Sent =
  | { kind: 'sent'; id: string }
  /** It was not taken, and may be later. */
  | { kind: 'later'; afterMs?: number; problem: string }
  | { kind: 'refused'; problem: string }
  /** It may have arrived. */
  | { kind: 'unknown' };

/** `address` is the sender's, as the service vouches for it. */
export type Incoming = { address: string } & (
  | { kind: 'pairing'; code: string }
  | { kind: 'decision'; approval: string; approved: boolean }
  | {
      kind: 'message';
      /** The same however often it is delivered. */
      id: string;
      text: string;
      forwarded: boolean;
      files: Offered[];
      /** The id of a message of ours. */
      answers?: string;
    }
);
