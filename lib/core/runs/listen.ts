import type { Write } from '../../platform/record-type.ts';
import type { NoticeCode, Params } from '../../text/words.ts';
import type { Attachment } from '../messages/message.ts';
import type { Workspace } from '../workspace/workspace.ts';

export type Heard = ({ text: string } | { code: NoticeCode; params?: Params }) & {
  /** Returns the writes that book the cost. They fail if another call has been booked since. */
  booking(): Promise<Write[]>;
  /** Runs once the result is saved. */
  settle(): Promise<void>;
};

/** Turns a message's voice notes into text, within the budget, or says why it cannot. */
export type Listen = (workspace: Workspace, notes: Attachment[], signal: AbortSignal) => Promise<Heard>;
