import type { Offered } from '../attachments/attach.ts';
import type { Secrets } from '../platform/platform.ts';
import type { Settings } from '../runs/settings.ts';

/** A chat service. It speaks its own protocol, and knows nothing of users, agents or runs. */
export interface Channel {
  name: string;
  /** Undefined if the operator has not set it up. */
  open(secrets: Secrets, settings: Settings): Promise<Line | undefined>;
}

export interface Line {
  /** Opens a chat that begins with this pairing code. */
  pairingUrl(code: string): Promise<string>;
  /** One sender for each message that this needs. The same message always gives as many. */
  partsOf(address: string, message: Outgoing): (() => Promise<Sent>)[];
}

export interface Outgoing {
  text: string;
  /** It is shown as it is, and not read as Markdown. */
  verbatim?: boolean;
  /** The id of an approval, for which it has buttons. */
  approval?: string;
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
